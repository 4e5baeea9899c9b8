/* Prints one way to place N queens: queens PROGRAM [N] */

#include <stdio.h>
#include <stdlib.h>

#include "hornbill.h"

static void print_board(const hb_value *columns) {
    size_t size = 0;
    hb_value_length(columns, &size);
    for (size_t row = 0; row < size; row++) {
        hb_value *item;
        int64_t queen = 0;
        hb_value_item(columns, row, &item);
        hb_value_integer(item, &queen);
        hb_value_free(item);
        for (int64_t column = 1; column <= (int64_t)size; column++) {
            printf(column == queen ? " Q" : " .");
        }
        printf("\n");
    }
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fprintf(stderr, "usage: %s queens.pl [size]\n", argv[0]);
        return 2;
    }
    hb_engine *engine = NULL;
    hb_query *query = NULL;
    hb_value *size = NULL, *columns = NULL;

    hb_status status = hb_engine_new(NULL, &engine);
    if (status == HB_OK) status = hb_engine_consult(engine, argv[1]);
    if (status == HB_OK) status = hb_integer(argc > 2 ? atoi(argv[2]) : 8, &size);
    if (status == HB_OK) status = hb_query_new(engine, "queens(Size, [], Columns)", &query);
    if (status == HB_OK) status = hb_query_bind(query, "Size", size);
    if (status == HB_OK) status = hb_query_next(query);
    if (status == HB_OK) status = hb_query_get(query, "Columns", &columns);

    if (status == HB_OK) {
        print_board(columns);
    } else if (status == HB_DONE) {
        printf("There is no solution.\n");
    } else {
        fprintf(stderr, "error %d: %s\n", status, hb_engine_error_message(engine));
    }

    hb_value_free(columns);
    hb_value_free(size);
    hb_query_free(query);
    hb_engine_free(engine);
    return status == HB_OK ? 0 : 1;
}
