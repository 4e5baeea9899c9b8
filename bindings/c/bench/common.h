/* What both benchmark programs share: the work, the clock and the report. */

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define PROGRAM "age(ann, 71). age(bob, 45). age(cy, 12). next_age(P, N) :- age(P, A), N is A + 1."
#define GOAL "next_age(Who, Next)"
#define EXPECTED 46
#define QUERIES 200000
#define ENGINES 10000

/* Processor time, which other programs on the machine disturb less than the wall clock. */
static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void require(int holds) {
    if (!holds) {
        fprintf(stderr, "a call failed or gave a wrong answer\n");
        exit(1);
    }
}

/* Prints the time that one of `count` rounds of `statement` takes. */
#define MEASURE(name, count, statement)                                 \
    do {                                                                \
        double start = microseconds();                                  \
        for (int round = 0; round < (count); round++) statement;        \
        printf("%s %.3f\n", name, (microseconds() - start) / (count));  \
    } while (0)
