/* The workloads of library.rs under GCC's transactional memory. Prints nanoseconds per transaction.
   Usage: itm bank|scan THREADS TRANSACTIONS */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { VARIABLES = 4096, SCAN_READS = 64, MOST_THREADS = 64 };

static uint64_t variables[VARIABLES];
static int is_bank, transactions;
static pthread_barrier_t barrier;
static double elapsed_ns[MOST_THREADS];

static inline uint64_t *variable(uint64_t draw, uint64_t number) {
    return &variables[((draw >> 52) + number * (draw >> 40 | 1)) % VARIABLES];
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e9 + now.tv_nsec;
}

__attribute__((noinline)) static void transfer(uint64_t draw) {
    __transaction_atomic {
        *variable(draw, 0) -= 1;
        *variable(draw, 1) += 1;
    }
}

__attribute__((noinline)) static void scan(uint64_t draw) {
    __transaction_atomic {
        uint64_t sum = 0;
        for (int number = 0; number < SCAN_READS; number++) sum += *variable(draw, number);
        *variable(draw, SCAN_READS) = sum;
    }
}

static void *work(void *thread) {
    uint64_t draw = (uintptr_t)thread + 1;
    /* A thread registers with libitm in its first transaction, which is left out of the time. */
    transfer(0);
    pthread_barrier_wait(&barrier);
    double began = now_ns();
    for (int count = 0; count < transactions; count++) {
        draw = draw * 6364136223846793005u + 1442695040888963407u;
        if (is_bank) transfer(draw); else scan(draw);
    }
    elapsed_ns[(uintptr_t)thread] = now_ns() - began;
    return NULL;
}

int main(int count, char **words) {
    int threads = count == 4 ? atoi(words[2]) : 0;
    if (threads < 1 || threads > MOST_THREADS) return 2;
    is_bank = strcmp(words[1], "bank") == 0;
    transactions = atoi(words[3]);
    for (int index = 0; index < VARIABLES; index++) variables[index] = 1;

    pthread_t workers[MOST_THREADS];
    pthread_barrier_init(&barrier, NULL, threads);
    for (int thread = 0; thread < threads; thread++) pthread_create(&workers[thread], NULL, work, (void *)(uintptr_t)thread);
    double slowest = 0;
    for (int thread = 0; thread < threads; thread++) {
        pthread_join(workers[thread], NULL);
        if (elapsed_ns[thread] > slowest) slowest = elapsed_ns[thread];
    }
    printf("%f\n", slowest / transactions / threads);
    return 0;
}
