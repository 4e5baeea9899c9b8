/* SWI-Prolog's side of the benchmark. */

#include <SWI-Prolog.h>

#include "common.h"

static void finish(fid_t frame, term_t next) {
    int years = 0;
    require(PL_get_integer(next, &years) && years == EXPECTED);
    PL_discard_foreign_frame(frame);
}

static void ask_from_text(void) {
    fid_t frame = PL_open_foreign_frame();
    term_t goal = PL_new_term_ref(), who = PL_new_term_ref(), next = PL_new_term_ref();
    require(PL_chars_to_term(GOAL, goal) && PL_get_arg(1, goal, who) && PL_get_arg(2, goal, next));
    require(PL_unify_atom_chars(who, "bob") && PL_call(goal, NULL));
    finish(frame, next);
}

static void ask_by_handle(predicate_t predicate) {
    fid_t frame = PL_open_foreign_frame();
    term_t arguments = PL_new_term_refs(2);
    require(PL_put_atom_chars(arguments, "bob"));
    require(PL_call_predicate(NULL, PL_Q_NORMAL, predicate, arguments));
    finish(frame, arguments + 1);
}

static void start_and_ask(char *name) {
    char *arguments[] = {name, "-q", "-f", "none", "--no-packs", "--no-signals", NULL};
    require(PL_initialise(6, arguments));
    term_t load = PL_new_term_ref();
    const char *text = "open_string(\"" PROGRAM "\", In), load_files(ages, [stream(In)])";
    require(PL_chars_to_term(text, load) && PL_call(load, NULL));
    ask_from_text();
}

int main(int argc, char **argv) {
    (void)argc;
    MEASURE("first_answer", 1, start_and_ask(argv[0]));
    MEASURE("query_from_text", QUERIES, ask_from_text());
    predicate_t predicate = PL_predicate("next_age", 2, "user");
    MEASURE("query_by_handle", QUERIES, ask_by_handle(predicate));
    return 0;
}
