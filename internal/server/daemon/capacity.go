package daemon

import (
	"fruxon/internal/cli/serve"
	"fruxon/internal/server/runner"
)

const (
	mostRunsByDefault = 2000
	// ownFiles are kept for the database, the listener and requests that start no run.
	ownFiles = 64
	// A run holds its caller's connection and its model's. A tool server has pipes, and more while it starts.
	filesOfRun, filesOfServer   = 2, 8
	memoryOfRun, memoryOfServer = 512 << 10, 64 << 20
)

// capacityOf is what the operator asked for, or else what suits a machine. Half of it is for runs, and half for their tool servers.
func capacityOf(options serve.Options, files, memory uint64) runner.Capacity {
	if options.MaxRuns > 0 {
		return runner.Capacity{Runs: options.MaxRuns, Queued: options.MaxQueued}
	}
	files, memory = (max(files, ownFiles)-ownFiles)/2, memory/2
	return runner.Capacity{
		Runs:    int(max(1, min(mostRunsByDefault, files/filesOfRun, memory/memoryOfRun))),
		Servers: int(max(1, min(mostRunsByDefault, files/filesOfServer, memory/memoryOfServer))),
		Queued:  options.MaxQueued,
	}
}
