-- Posts the file that the argument names, if there is one, and ends with a line for servers.py.
function init(arguments)
    if arguments[1] then
        wrk.method = "POST"
        wrk.body = assert(io.open(arguments[1], "rb")):read("*a")
    end
end

function done(summary, latency)
    local errors = 0
    for _, count in pairs(summary.errors) do
        errors = errors + count
    end
    print(string.format("%d %d %d %d", summary.requests, summary.duration, latency:percentile(99), errors))
end
