//go:build amd64 || arm64

package confine

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Where a filter finds the parts of a call. An argument's low half comes first on both architectures.
const (
	numberOffset       = 0
	architectureOffset = 4
	argumentsOffset    = 16
)

const (
	permit  = unix.SECCOMP_RET_ALLOW
	refuse  = unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)
	unknown = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS) // Libraries then use an older call.

	firstX32Call = 0x40000000
	fioSetOwn    = 0x8901 // FIOSETOWN
)

// restrictCalls closes what Landlock leaves open.
func restrictCalls(allowed plan) error {
	f := nativeCallsOnly()
	// A ring opens sockets with no call that a filter sees.
	f.always(unknown, unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER)
	f.always(refuse, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY)
	f.always(refuse, unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV, unix.SYS_PIDFD_GETFD)
	f.always(refuse, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_UNSHARE, unix.SYS_SETNS)
	f.always(refuse, unix.SYS_SHMGET, unix.SYS_SHMAT, unix.SYS_SHMCTL, unix.SYS_MSGGET, unix.SYS_MSGSND, unix.SYS_MSGRCV, unix.SYS_MSGCTL,
		unix.SYS_SEMGET, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP, unix.SYS_SEMCTL, unix.SYS_MQ_OPEN, unix.SYS_MQ_UNLINK)
	// A process that left its group would outlive its time limit.
	f.always(refuse, unix.SYS_SETSID, unix.SYS_SETPGID)
	// Lowering another process's limits kills it as a signal would.
	f.permitOnly(unix.SYS_PRLIMIT64, 0, 0)
	// A pair of datagram sockets can still send to any path.
	f.permitOnly(unix.SYS_SOCKETPAIR, 1, append(withSocketFlags(unix.SOCK_STREAM), withSocketFlags(unix.SOCK_SEQPACKET)...)...)
	if allowed.Network {
		f.permitOnly(unix.SYS_SOCKET, 0, unix.AF_INET, unix.AF_INET6)
	} else {
		f.always(refuse, unix.SYS_SOCKET)
	}
	refusedControls := []uint32{unix.TIOCSTI, unix.TIOCLINUX}
	if allowed.Version < guardsSignals {
		// A filter cannot tell the tool's children from strangers, so only its first process can be signalled.
		for _, call := range []uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO} {
			f.permitOnly(call, 0, uint32(os.Getpid()))
		}
		f.always(unknown, unix.SYS_PIDFD_SEND_SIGNAL)
		f.refuseOnly(unix.SYS_FCNTL, 1, unix.F_SETOWN, unix.F_SETOWN_EX) // A file's owner gets SIGIO.
		refusedControls = append(refusedControls, fioSetOwn, unix.SIOCSPGRP)
	}
	f.refuseOnly(unix.SYS_IOCTL, 1, refusedControls...)
	f = append(f, answer(permit))

	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}

func withSocketFlags(kind uint32) []uint32 {
	return []uint32{kind, kind | unix.SOCK_CLOEXEC, kind | unix.SOCK_NONBLOCK, kind | unix.SOCK_CLOEXEC | unix.SOCK_NONBLOCK}
}

// filter is a BPF program. Between its rules, the call's number is loaded.
type filter []unix.SockFilter

// nativeCallsOnly answers no call of another architecture, whose numbers mean other things.
func nativeCallsOnly() filter {
	native := uint32(unix.AUDIT_ARCH_X86_64)
	if runtime.GOARCH == "arm64" {
		native = unix.AUDIT_ARCH_AARCH64
	}
	return filter{
		load(architectureOffset), skip(unix.BPF_JEQ, native, 1, 0), answer(unix.SECCOMP_RET_KILL_PROCESS),
		load(numberOffset), skip(unix.BPF_JGE, firstX32Call, 0, 1), answer(unix.SECCOMP_RET_KILL_PROCESS),
	}
}

func (f *filter) always(verdict uint32, calls ...uint32) {
	for _, call := range calls {
		*f = append(*f, skip(unix.BPF_JEQ, call, 0, 1), answer(verdict))
	}
}

func (f *filter) permitOnly(call, argument uint32, values ...uint32) {
	f.byArgument(call, argument, values, permit, refuse)
}

func (f *filter) refuseOnly(call, argument uint32, values ...uint32) {
	f.byArgument(call, argument, values, refuse, permit)
}

func (f *filter) byArgument(call, argument uint32, values []uint32, ifListed, otherwise uint32) {
	rule := filter{load(argumentsOffset + 8*argument)}
	rule.always(ifListed, values...)
	rule = append(rule, answer(otherwise))
	*f = append(append(*f, skip(unix.BPF_JEQ, call, 0, uint8(len(rule)))), rule...)
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

func skip(comparison uint16, value uint32, ifTrue, ifFalse uint8) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_JMP | comparison | unix.BPF_K, K: value, Jt: ifTrue, Jf: ifFalse}
}

func answer(verdict uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict}
}
