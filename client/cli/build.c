/* refract build: many programs, a number of them in flight at once. */
#include <string.h>
#include <time.h>

#include "client/cli/diagnostics.h"
#include "client/cli/files.h"
#include "client/cli/plan.h"
#include "client/cli/products.h"
#include "client/cli/session.h"

enum { WAIT_MS = 1000 };

/* A zeroed Job is free. */
typedef struct Job {
    Arena arena;
    const Target *target;
    Sources sources;
    RefractReply *reply;
    bool was_resent;
} Job;

typedef struct Build {
    Session *session;
    Plan plan;
    unsigned started, hits, misses, failures;
    ExitCode first_failure;
    Map printed; /* permutations of one program tend to say the same */
    Strings keys;
} Build;

static unsigned finished_count(const Build *build)
{
    return build->hits + build->misses + build->failures;
}

static void release_job(Job *job)
{
    refract_reply_free(job->reply);
    arena_free(&job->arena);
    *job = (Job){0};
}

static void end_job(Build *build, Job *job, ExitCode code)
{
    if (code != EXIT_OK)
        build->failures++;
    else if (refract_was_cached(job->reply))
        build->hits++;
    else
        build->misses++;
    if (build->first_failure == EXIT_OK)
        build->first_failure = code;
    show_progress(finished_count(build), build->plan.targets.count, job->target->name);
    release_job(job);
}

static void submit_job(Build *build, Job *job)
{
    RefractRequest *request = make_request(&job->sources, job->target->recipe.options);
    refract_reply_free(job->reply);
    job->reply = refract_submit(build->session->client, request);
    refract_request_free(request);
}

static void start_next(Build *build, Job *job)
{
    while (!job->target && build->started < build->plan.targets.count) {
        job->target = &build->plan.targets.items[build->started++];
        ExitCode code = load_sources(&job->arena, &job->target->recipe, &job->sources);
        if (code == EXIT_OK)
            submit_job(build, job);
        else
            end_job(build, job, code);
    }
}

/* A file that would not change keeps its time, so that what is made from it is not made again. */
static ExitCode write_changed_products(const Build *build, Job *job)
{
    const Arguments *arguments = &build->session->arguments;
    const char *stem = join_path(&job->arena, arguments->output, job->target->name);
    Products all = name_products(&job->arena, job->reply, stem, arguments), changed = {0};
    FOR_EACH (product, all) {
        Text old = {.arena = &job->arena};
        if (!read_file(product.path, &old) || old.length != strlen(product.text) ||
            strcmp(text_string(&old), product.text) != 0)
            PUSH(&job->arena, changed, product);
    }
    return write_products(&job->sources, &changed);
}

static ExitCode report_job(Build *build, Job *job)
{
    Arena *arena = build->session->arena;
    Text messages = {.arena = &job->arena};
    ExitCode code = describe_reply(&messages, &job->sources, job->reply, &build->session->arguments);
    if (messages.length > 0 && !map_get(&build->printed, text_string(&messages))) {
        map_put(arena, &build->printed, arena_strdup(arena, text_string(&messages)), build);
        print_message(&messages);
    }
    if (code == EXIT_BAD_SHADER)
        complain(code, "%s failed", job->target->name);
    return code;
}

/* A bad shader fails only its own program. Any other failure would repeat, so it is returned and ends the build. */
static ExitCode finish_job(Build *build, Job *job)
{
    Session *session = build->session;
    if (!job->was_resent && revive_server(session, job->reply)) {
        job->was_resent = true;
        submit_job(build, job);
        return EXIT_OK;
    }
    ExitCode code = report_job(build, job);
    if (code == EXIT_OK && session->arguments.output)
        code = write_changed_products(build, job);
    if (code == EXIT_OK)
        PUSH(session->arena, build->keys, arena_strdup(session->arena, refract_key(job->reply)));
    bool is_shaders_own = code == EXIT_BAD_SHADER || strcmp(refract_error_code(job->reply), "internal") == 0;
    end_job(build, job, code);
    return is_shaders_own ? EXIT_OK : code;
}

static ExitCode run_jobs(Build *build)
{
    int job_count = build->session->arguments.jobs;
    Job *jobs = NEW_ARRAY(build->session->arena, Job, job_count);
    ExitCode code = EXIT_OK;
    while (code == EXIT_OK && finished_count(build) < build->plan.targets.count) {
        for (int i = 0; i < job_count; i++)
            start_next(build, &jobs[i]);
        refract_wait(build->session->client, WAIT_MS);
        for (int i = 0; code == EXIT_OK && i < job_count; i++)
            if (jobs[i].target && refract_status(jobs[i].reply) != REFRACT_PENDING)
                code = finish_job(build, &jobs[i]);
    }
    for (int i = 0; i < job_count; i++)
        release_job(&jobs[i]);
    erase_progress();
    return code;
}

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void print_summary(const Build *build, double seconds)
{
    unsigned total = build->plan.targets.count;
    bool pack_takes_stdout = build->session->arguments.pack && strcmp(build->session->arguments.pack, "-") == 0;
    fprintf(pack_takes_stdout ? stderr : stdout, "%u program%s: %u hit%s, %u miss%s, %u failure%s in %.1f s\n", total,
            total == 1 ? "" : "s", build->hits, build->hits == 1 ? "" : "s", build->misses,
            build->misses == 1 ? "" : "es", build->failures, build->failures == 1 ? "" : "s", seconds);
}

ExitCode run_build(Session *session)
{
    const Arguments *arguments = &session->arguments;
    if (arguments->depfile || arguments->reflection_file)
        return complain(EXIT_USAGE, "depfiles and --reflect=FILE are for one program, not for refract build");
    double start = seconds_now();
    Build build = {.session = session, .plan = {.arena = session->arena, .arguments = arguments}};
    const char *source = arguments->operands.items[0].text;
    ExitCode code = is_directory(source) ? plan_directory(&build.plan, source) : plan_manifest(&build.plan, source);
    code = code ? code : connect_session(session);
    code = code ? code : run_jobs(&build);
    if (code == EXIT_OK) {
        print_summary(&build, seconds_now() - start);
        code = build.first_failure;
    }
    if (code == EXIT_OK && arguments->pack)
        code = export_pack(session, arguments->pack, &build.keys);
    free_plan(&build.plan);
    return code;
}
