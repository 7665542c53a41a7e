package process

import (
	"os"
	"os/exec"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// group is a job object. Windows kills its members when the last handle to it
// closes, which happens however this program ends.
type group struct {
	job windows.Handle
}

func startInGroup(command *exec.Cmd) (*group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &group{job: job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
		err = command.Start()
	}
	if err != nil {
		g.kill()
		return nil, err
	}
	if err := g.adopt(command.Process.Pid); err != nil {
		_ = command.Process.Kill()
		_ = command.Wait()
		g.kill()
		return nil, err
	}
	return g, nil
}

func (g *group) adopt(pid int) error {
	child, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer func() { _ = windows.CloseHandle(child) }()
	return windows.AssignProcessToJobObject(g.job, child)
}

// terminate cannot ask politely: Windows has no SIGTERM.
func (g *group) terminate() {
	_ = windows.TerminateJobObject(g.job, 1)
}

func (g *group) kill() {
	_ = windows.CloseHandle(g.job)
}

// strays finds none, as no process can leave the job.
func (g *group) strays() []*os.Process {
	return nil
}
