/* SIGKILL under load, a hundred times on one cache directory. */
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

#include "common/list.h"
#include "tests/daemon/harness.h"

enum { KILLS = 100, LONG_ROUND_EVERY = 10 };

/* How long after its answer an entry may still be lost. */
static const double GRACE = 1;

typedef struct Answer {
    unsigned number;
    Bytes body;
    double time;
} Answer;

typedef LIST(Answer) Answers;

typedef struct Kill {
    pid_t process;
    double delay, time;
} Kill;

static void *kill_later(void *argument)
{
    Kill *order = argument;
    clock_sleep(order->delay);
    order->time = clock_now();
    kill(order->process, SIGKILL);
    return NULL;
}

/* Posts new shaders, and some old ones, until the daemon is dead. Returns when that was. */
static double load_until_killed(const Daemon *daemon, double delay, unsigned *next, Answers *answers)
{
    Kill order = {.process = daemon->process, .delay = delay};
    pthread_t killer;
    assert_int_equal(pthread_create(&killer, NULL, kill_later, &order), 0);
    bool all_right = true;
    for (;; ++*next) {
        unsigned number = *next % 4 ? *next : *next / 2;
        Reply reply = post_shader(daemon, number);
        if (!reply.status)
            break;
        all_right &= is_answer_to(reply, number);
        PUSH(test_arena(), *answers, (Answer){number, reply.body, clock_now()});
    }
    pthread_join(killer, NULL);
    assert_true(all_right);
    assert_int_equal(process_finish(daemon->process, 0), 128 + SIGKILL);
    return order.time;
}

static void a_killed_daemon_starts_again_with_all_but_its_last_second(void **state)
{
    (void)state;
    Answers settled = {0};
    unsigned next = 0, seed = 1;
    Daemon daemon = daemon_start(NULL);
    for (int round = 0; round < KILLS; round++) {
        double delay = 0.2 * rand_r(&seed) / RAND_MAX + (round % LONG_ROUND_EVERY ? 0 : GRACE + 0.2);
        Answers answers = {0};
        double kill_time = load_until_killed(&daemon, delay, &next, &answers);
        daemon = daemon_start(NULL);
        FOR_EACH (answer, answers) {
            bool is_settled = answer.time < kill_time - GRACE;
            if (is_settled)
                PUSH(test_arena(), settled, answer);
            if (is_settled || INDEX_OF(answer) % 8 == 0)
                assert_true(
                    bytes_equal(expect_answer(&daemon, answer.number, is_settled ? "hit" : NULL).body, answer.body));
        }
        assert_null(strstr(daemon_log(&daemon), "warning"));
    }
    assert_true(settled.count > 0);
    FOR_EACH (answer, settled)
        assert_true(bytes_equal(expect_answer(&daemon, answer.number, "hit").body, answer.body));
    print_message("%u answers, %u of them more than a second before a kill\n", next, settled.count);
    daemon_stop(&daemon);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_CLEAN_UP(a_killed_daemon_starts_again_with_all_but_its_last_second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
