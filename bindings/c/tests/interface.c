/* Tests of the C interface. Run under valgrind, they also show that nothing leaks. */

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "hornbill.h"

static int passed, failed;

#define CHECK(condition) \
    ((condition) ? (void)passed++ : (void)(failed++, printf("line %d: %s\n", __LINE__, #condition)))

/* Whether the value is written as `expected`. Frees it. */
static bool is_written(hb_value *value, const char *expected) {
    const char *text = "";
    bool same = hb_value_write(value, &text) == HB_OK && strcmp(text, expected) == 0;
    if (!same) printf("got %s\n", text);
    hb_value_free(value);
    return same;
}

static bool next_is(hb_query *query, const char *variable, const char *expected) {
    hb_value *value;
    return hb_query_next(query) == HB_OK && hb_query_get(query, variable, &value) == HB_OK &&
           is_written(value, expected);
}

static hb_status run(hb_engine *engine, const char *goal) {
    hb_query *query;
    hb_query_new(engine, goal, &query);
    hb_status status = hb_query_next(query);
    hb_query_free(query);
    return status;
}

static void values_go_in_and_come_out(hb_engine *engine) {
    hb_value *parts[5], *term, *list, *item;
    hb_integer(INT64_MIN, &parts[0]);
    hb_float(0.5, &parts[1]);
    hb_atom("'), halt, ('", &parts[2]);
    hb_string("é", &parts[3]);
    hb_variable("Y", &parts[4]);
    CHECK(hb_compound("f", parts, 5, &term) == HB_OK);
    for (int n = 0; n < 5; n++) hb_value_free(parts[n]);

    hb_query *query;
    hb_query_new(engine, "X =.. L, Y is 2**70", &query);
    CHECK(hb_query_bind(query, "X", term) == HB_OK);
    CHECK(hb_query_get(query, "L", &list) == HB_WRONG_STATE && list == NULL);
    CHECK(hb_query_next(query) == HB_OK);
    CHECK(hb_query_bind(query, "X", term) == HB_WRONG_STATE);
    CHECK(hb_query_get(query, "Missing", &list) == HB_EXCEPTION);
    CHECK(hb_query_get(query, "L", &list) == HB_OK);
    CHECK(hb_query_next(query) == HB_DONE && hb_query_next(query) == HB_DONE);
    hb_query_free(query);
    hb_value_free(term);

    size_t length;
    int64_t integer;
    hb_kind kind;
    const char *text;
    CHECK(hb_value_length(list, &length) == HB_OK && length == 6);
    hb_value_item(list, 1, &item);
    CHECK(hb_value_integer(item, &integer) == HB_OK && integer == INT64_MIN);
    hb_value_free(item);
    hb_value_item(list, 3, &item);
    CHECK(hb_value_text(item, &text, &length) == HB_OK && strcmp(text, "'), halt, ('") == 0);
    hb_value_free(item);
    CHECK(hb_value_item(list, 6, &item) == HB_WRONG_KIND);
    hb_value_item(list, 5, &item);
    hb_value_free(list);
    CHECK(hb_value_kind(item, &kind) == HB_OK && kind == HB_BIG_NUMBER);
    CHECK(hb_value_integer(item, &integer) == HB_WRONG_KIND);
    CHECK(is_written(item, "1180591620717411303424"));
}

static void queries_nest(hb_engine *engine) {
    hb_query *outer, *inner;
    hb_value *constraints;
    hb_query_new(engine, "member(X, [a, b]), dif(Y, X)", &outer);
    hb_query_new(engine, "between(1, 3, N)", &inner);
    CHECK(next_is(outer, "X", "a"));
    CHECK(hb_query_constraints(outer, &constraints) == HB_OK && is_written(constraints, "[dif(Y,a)]"));
    CHECK(next_is(inner, "N", "1") && next_is(inner, "N", "2"));
    CHECK(next_is(outer, "X", "b"));
    CHECK(hb_query_next(inner) == HB_EXCEPTION);
    hb_query_free(outer);
    hb_query_free(inner);
}

static void errors_leave_the_engine_usable(hb_engine *engine) {
    hb_value *ball;
    CHECK(hb_engine_consult_text(engine, "a.pl", "fine.\nbroken(.") == HB_SYNTAX_ERROR);
    CHECK(strstr(hb_engine_error_message(engine), "a.pl:2:") != NULL);
    CHECK(hb_engine_consult(engine, "no such file") == HB_EXCEPTION);
    CHECK(run(engine, "throw(up(1))") == HB_EXCEPTION);
    CHECK(hb_engine_error_term(engine, &ball) == HB_OK && is_written(ball, "up(1)"));
    CHECK(run(engine, "f(") == HB_SYNTAX_ERROR);
    CHECK(run(engine, "halt(3)") == HB_HALTED);
    CHECK(run(engine, "fine") == HB_OK);
}

static void bad_pointers_and_text_are_refused(hb_engine *engine) {
    hb_query *query;
    hb_value *value, *missing[1] = {NULL};
    CHECK(hb_engine_new(NULL, NULL) == HB_NULL_ARGUMENT);
    CHECK(hb_engine_consult(NULL, "a") == HB_NULL_ARGUMENT);
    CHECK(hb_engine_consult(engine, NULL) == HB_NULL_ARGUMENT);
    CHECK(hb_engine_consult_text(engine, "a", "\xff") == HB_BAD_UTF8);
    CHECK(hb_engine_interrupt(NULL) == HB_NULL_ARGUMENT);
    CHECK(strcmp(hb_engine_error_message(NULL), "") == 0);
    CHECK(hb_query_new(NULL, "true", &query) == HB_NULL_ARGUMENT && query == NULL);
    CHECK(hb_query_new(engine, "caf\xe9", &query) == HB_BAD_UTF8);
    CHECK(hb_query_next(NULL) == HB_NULL_ARGUMENT);
    CHECK(hb_query_get(NULL, "X", &value) == HB_NULL_ARGUMENT);
    CHECK(hb_atom("\xc3", &value) == HB_BAD_UTF8);
    CHECK(hb_list(NULL, 1, &value) == HB_NULL_ARGUMENT);
    CHECK(hb_list(missing, 1, &value) == HB_NULL_ARGUMENT);
    CHECK(hb_list(NULL, 0, &value) == HB_OK && is_written(value, "[]"));
    hb_engine_free(NULL);
    hb_query_free(NULL);
    hb_value_free(NULL);
}

static atomic_bool has_stopped;

static void *interrupt_until_stopped(void *engine) {
    while (!has_stopped) {
        nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
        hb_engine_interrupt(engine);
    }
    return NULL;
}

static void another_thread_interrupts(hb_engine *engine) {
    pthread_t thread;
    pthread_create(&thread, NULL, interrupt_until_stopped, engine);
    CHECK(run(engine, "sleep(1000)") == HB_INTERRUPTED);
    has_stopped = true;
    pthread_join(thread, NULL);
    CHECK(run(engine, "true") == HB_OK);
}

static void limits_hold_and_a_query_outlives_its_engine(void) {
    hb_engine *engine;
    hb_query *query;
    CHECK(hb_engine_new(&(hb_options){.reserved = {0, 1}}, &engine) == HB_BAD_OPTION);
    CHECK(hb_engine_new(&(hb_options){.time_limit = -1}, &engine) == HB_BAD_OPTION);
    hb_engine_new(&(hb_options){.inference_limit = 100000, .sandboxed = true}, &engine);
    CHECK(run(engine, "catch((repeat, fail), _, true)") == HB_INFERENCE_LIMIT);
    CHECK(run(engine, "shell('exit 0')") == HB_EXCEPTION);
    hb_query_new(engine, "between(1, 9, N)", &query);
    hb_engine_free(engine);
    CHECK(next_is(query, "N", "1"));
    hb_query_free(query);
}

static void a_closed_pipe_is_an_error(void) {
    hb_engine *engine;
    int ends[2], output = dup(STDOUT_FILENO);
    signal(SIGPIPE, SIG_DFL);
    CHECK(pipe(ends) == 0);
    fflush(stdout);
    dup2(ends[1], STDOUT_FILENO);
    close(ends[1]);
    hb_engine_new(NULL, &engine);
    hb_status opened = run(engine, "open('/dev/stdout', write, _, [alias(by_name)])");
    close(ends[0]);
    hb_status standard = run(engine, "writeln(unread)");
    hb_status named = run(engine, "writeln(by_name, unread), flush_output(by_name)");
    hb_status command = run(engine, "open(pipe('exit 0'), write, S), repeat, tab(S, 9999), fail");
    hb_engine_free(engine);
    dup2(output, STDOUT_FILENO);
    close(output);
    CHECK(opened == HB_OK);
    CHECK(standard == HB_EXCEPTION && named == HB_EXCEPTION && command == HB_EXCEPTION);

    /* The host's own handling of the signal is as it was. */
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    CHECK(!sigismember(&blocked, SIGPIPE) && signal(SIGPIPE, SIG_DFL) == SIG_DFL);
}

int main(void) {
    hb_engine *engine;
    CHECK(hb_engine_new(NULL, &engine) == HB_OK);
    values_go_in_and_come_out(engine);
    queries_nest(engine);
    errors_leave_the_engine_usable(engine);
    bad_pointers_and_text_are_refused(engine);
    another_thread_interrupts(engine);
    hb_engine_free(engine);
    limits_hold_and_a_query_outlives_its_engine();
    a_closed_pipe_is_an_error();
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
