//go:build unix

package command

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// readerLeft waits for the other end of a pipe to close. A stream that has
// nothing to write would otherwise not notice, and spend for nobody.
func readerLeft(ctx context.Context, out *os.File) bool {
	const pollMs = 200
	// Go takes some milliseconds to give the core of a blocked call to other work, which a short command needs.
	select {
	case <-time.After(50 * time.Millisecond):
	case <-ctx.Done():
		return false
	}
	if info, err := out.Stat(); err != nil || info.Mode()&os.ModeNamedPipe == 0 {
		return false
	}
	raw, err := out.SyscallConn()
	left := false
	for err == nil && !left && ctx.Err() == nil {
		err = raw.Control(func(fd uintptr) {
			watched := []unix.PollFd{{Fd: int32(fd)}}
			_, _ = unix.Poll(watched, pollMs) // A signal may cut it short.
			left = watched[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
			if watched[0].Revents&unix.POLLNVAL != 0 {
				<-ctx.Done()
			}
		})
	}
	return left
}
