#include "client/cli/local.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>

#include "client/cli/files.h"
#include "client/cli/paths.h"

enum { PATIENCE_SECONDS = 30, POLLS_PER_SECOND = 200, LONGEST_SOCKET_NAME = 32 };

typedef struct LocalDaemon {
    Arena *arena;
    const char *program, *directory, *log;
    struct sockaddr_un socket;
} LocalDaemon;

const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && value[0] ? value : fallback;
}

static const char *resolve(Arena *arena, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? arena_strdup(arena, resolved) : NULL;
    free(resolved);
    return copy;
}

/* Beside this program, as in a build tree or under any prefix; failing that, on the PATH. */
static const char *find_refractd(Arena *arena)
{
    const char *self = resolve(arena, "/proc/self/exe");
    const char *found = self ? resolve(arena, join_path(arena, directory_of(arena, self), "refractd")) : NULL;
    char *rest = arena_strdup(arena, setting("PATH", ""));
    for (const char *directory; !found && (directory = strsep(&rest, ":"));)
        if (directory[0] == '/')
            found = resolve(arena, join_path(arena, directory, "refractd"));
    return found;
}

/* Whoever can write here can answer in the daemon's place, so it must be this user's alone. */
static ExitCode make_private_directory(LocalDaemon *local)
{
    const char *runtime = setting("XDG_RUNTIME_DIR", "");
    local->directory = join_path(local->arena, runtime, "refract");
    if (runtime[0] != '/' || access(runtime, W_OK) != 0 ||
        strlen(local->directory) + LONGEST_SOCKET_NAME > sizeof local->socket.sun_path)
        local->directory = arena_printf(local->arena, "/tmp/refract-%u", (unsigned)geteuid());
    struct stat status;
    if ((mkdir(local->directory, 0700) != 0 && errno != EEXIST) || lstat(local->directory, &status) != 0)
        return complain(EXIT_NO_SERVER, "cannot make %s: %s", local->directory, strerror(errno));
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 077))
        return complain(EXIT_NO_SERVER, "%s is not a directory that only you can use; remove it or give --server",
                        local->directory);
    return EXIT_OK;
}

/* The socket's name follows the program and its cache, so that an upgrade never talks to the daemon it replaced. */
static ExitCode locate_daemon(Arena *arena, LocalDaemon *local)
{
    *local = (LocalDaemon){.arena = arena, .program = find_refractd(arena), .socket.sun_family = AF_UNIX};
    struct stat status;
    if (!local->program || stat(local->program, &status) != 0)
        return complain(EXIT_NO_SERVER, "cannot find refractd beside refract or on the PATH; give --server");
    ExitCode code = make_private_directory(local);
    const char *identity = arena_printf(arena, "%s\n%jd.%ld\n%s", local->program, (intmax_t)status.st_mtim.tv_sec,
                                        status.st_mtim.tv_nsec, setting("XDG_CACHE_HOME", setting("HOME", "")));
    const char *stem = arena_printf(arena, "%s/%016" PRIx64, local->directory, XXH3_64bits(identity, strlen(identity)));
    snprintf(local->socket.sun_path, sizeof local->socket.sun_path, "%s.sock", stem);
    local->log = arena_printf(arena, "%s.log", stem);
    return code;
}

/* The process that listens on the socket: -1 where none does, and 0 where it is in another namespace. */
static pid_t listener_of(const LocalDaemon *local)
{
    struct ucred peer = {.pid = -1};
    socklen_t size = sizeof peer;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (probe < 0)
        return -1;
    if (connect(probe, (const struct sockaddr *)&local->socket, sizeof local->socket) == 0)
        getsockopt(probe, SOL_SOCKET, SO_PEERCRED, &peer, &size);
    close(probe);
    return peer.pid;
}

/* The daemon keeps none of our descriptors, or a pipeline or a make that reads them would wait for it. */
static int spawn_detached(const LocalDaemon *local, const char *address, pid_t *child)
{
    const char *words[] = {
        local->program, "--listen", address, "--idle-exit", setting("REFRACT_IDLE_EXIT", "600"), NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, local->log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    posix_spawn_file_actions_addchdir_np(&actions, "/");
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int error = posix_spawn(child, local->program, &actions, &attributes, (char **)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static ExitCode complain_of_start(const LocalDaemon *local)
{
    Text log = {.arena = local->arena};
    read_file(local->log, &log);
    const char *text = text_string(&log);
    return complain(EXIT_NO_SERVER, "%s did not start: %.*s (see %s)", local->program, (int)strcspn(text, "\n"), text,
                    local->log);
}

static ExitCode spawn_and_wait(const LocalDaemon *local, const char *address)
{
    pid_t child;
    int error = spawn_detached(local, address, &child);
    if (error)
        return complain(EXIT_NO_SERVER, "cannot run %s: %s", local->program, strerror(error));
    for (int i = 0; i < PATIENCE_SECONDS * POLLS_PER_SECOND && waitpid(child, NULL, WNOHANG) == 0; i++) {
        if (listener_of(local) >= 0)
            return EXIT_OK;
        usleep(1000000 / POLLS_PER_SECOND);
    }
    return complain_of_start(local);
}

ExitCode start_local_daemon(Arena *arena, const char **address)
{
    LocalDaemon local;
    ExitCode code = locate_daemon(arena, &local);
    *address = arena_printf(arena, "unix:%s", local.socket.sun_path);
    if (code != EXIT_OK || !local.directory || listener_of(&local) >= 0)
        return code;
    /* Of many commands that get here at once, the first starts the daemon and the rest then find it. */
    int lock = open(local.directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock < 0 || flock(lock, LOCK_EX) != 0)
        code = complain(EXIT_NO_SERVER, "cannot lock %s: %s", local.directory, strerror(errno));
    else if (listener_of(&local) < 0)
        code = spawn_and_wait(&local, *address);
    if (lock >= 0)
        close(lock);
    return code;
}

ExitCode stop_local_daemon(Arena *arena)
{
    LocalDaemon local;
    ExitCode code = locate_daemon(arena, &local);
    pid_t process = code == EXIT_OK ? listener_of(&local) : -1;
    if (process <= 0)
        return code;
    /* Unlike kill(process, 0), this tells that a process has ended even if nothing reaps it. */
    struct pollfd watch = {.fd = (int)syscall(SYS_pidfd_open, process, 0), .events = POLLIN};
    if (kill(process, SIGTERM) != 0 || (watch.fd >= 0 && poll(&watch, 1, PATIENCE_SECONDS * 1000) != 1))
        code = complain(EXIT_NO_SERVER, "refractd (process %d) has not stopped", (int)process);
    if (watch.fd >= 0)
        close(watch.fd);
    return code;
}
