#include "tests/support/system.h"

#include <fcntl.h>
#include <ftw.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/list.h"

static Arena arena;
static const char *scratch;
static LIST(pid_t) processes; /* 0 for those that have been waited for */

Arena *test_arena(void)
{
    return &arena;
}

static int remove_path(const char *path, const struct stat *file, int kind, struct FTW *position)
{
    (void)file, (void)kind, (void)position;
    return remove(path);
}

int clean_up(void **state)
{
    (void)state;
    FOR_EACH (process, processes) {
        if (process)
            process_finish(process, SIGKILL);
    }
    if (scratch)
        nftw(scratch, remove_path, 8, FTW_DEPTH | FTW_PHYS);
    scratch = NULL;
    memset(&processes, 0, sizeof processes);
    arena_free(&arena);
    return 0;
}

const char *scratch_path(const char *name)
{
    if (!scratch)
        scratch = mkdtemp(arena_strdup(&arena, "/tmp/refract-test-XXXXXX"));
    assert_non_null(scratch);
    return format_text("%s/%s", scratch, name);
}

const char *build_path(const char *name)
{
    return format_text("%s/%s", BUILD_DIRECTORY, name);
}

const char *source_path(const char *name)
{
    return format_text("%s/%s", SOURCE_DIRECTORY, name);
}

Bytes read_file(const char *path)
{
    Text contents = {.arena = &arena};
    FILE *file = fopen(path, "re");
    char block[4096];
    for (size_t size; file && (size = fread(block, 1, sizeof block, file));)
        text_append(&contents, block, size);
    if (file)
        fclose(file);
    return bytes_of_text(&contents);
}

const char *write_file(const char *path, Bytes contents)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0644);
    assert_int_equal(write(file, contents.data, contents.size), contents.size);
    close(file);
    return path;
}

pid_t process_start(const char *const *arguments, const char *output, const char *errors)
{
    int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
    int output_file = open(output, flags, 0644), error_file = open(errors, flags, 0644);
    pid_t process = fork();
    if (process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL); /* a test that crashes leaves no server behind */
        dup2(output_file, STDOUT_FILENO);
        dup2(error_file, STDERR_FILENO);
        execvp(arguments[0], (char *const *)arguments);
        perror(arguments[0]);
        _exit(127);
    }
    close(output_file);
    close(error_file);
    assert_true(process > 0);
    PUSH(&arena, processes, process);
    return process;
}

int process_finish(pid_t process, int signal_number)
{
    int status = 0;
    assert_true(process > 0);
    kill(process, signal_number);
    assert_int_equal(waitpid(process, &status, 0), process);
    for (unsigned i = 0; i < processes.count; i++) {
        if (processes.items[i] == process)
            processes.items[i] = 0;
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool process_is_running(pid_t process)
{
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)process, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

static struct sockaddr_in loopback_address(int port)
{
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

int listen_on_loopback(int *port)
{
    struct sockaddr_in address = loopback_address(0);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(bind(listener, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(listen(listener, SOMAXCONN), 0);
    assert_int_equal(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}), 0);
    *port = ntohs(address.sin_port);
    return listener;
}

int connect_to_loopback(int port)
{
    struct sockaddr_in address = loopback_address(port);
    int connection = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (connect(connection, (struct sockaddr *)&address, sizeof address) == 0)
        return connection;
    close(connection);
    return -1;
}

int free_port(void)
{
    int port;
    close(listen_on_loopback(&port));
    return port;
}
