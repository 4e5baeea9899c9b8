/* hornbill's side of the benchmark. With an argument, it measures memory instead. */

#include <sys/resource.h>

#include "common.h"
#include "hornbill.h"

static void ask(hb_engine *engine) {
    hb_query *query;
    hb_value *who, *next;
    int64_t years = 0;
    hb_atom("bob", &who);
    hb_query_new(engine, GOAL, &query);
    hb_query_bind(query, "Who", who);
    hb_query_next(query);
    hb_query_get(query, "Next", &next);
    hb_value_integer(next, &years);
    hb_value_free(next);
    hb_value_free(who);
    hb_query_free(query);
    require(years == EXPECTED);
}

static hb_engine *start_and_ask(void) {
    hb_engine *engine;
    require(hb_engine_new(NULL, &engine) == HB_OK);
    require(hb_engine_consult_text(engine, "ages", PROGRAM) == HB_OK);
    ask(engine);
    return engine;
}

static void report_peak(const char *name) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%s %ld\n", name, usage.ru_maxrss);
}

int main(int argc, char **argv) {
    (void)argv;
    if (argc > 1) {
        for (int made = 1; made <= ENGINES; made++) {
            hb_engine_free(start_and_ask());
            if (made == 100) report_peak("kilobytes_after_100_engines");
        }
        report_peak("kilobytes_after_10000_engines");
        return 0;
    }
    hb_engine *engine;
    MEASURE("first_answer", 1, engine = start_and_ask());
    MEASURE("query_from_text", QUERIES, ask(engine));
    hb_engine_free(engine);
    return 0;
}
