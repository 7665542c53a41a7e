//go:build unix

package process

import (
	"bytes"
	"os"
	"strconv"
	"syscall"
)

type processEntry struct {
	id, parent, group int
}

// descendantsOutside finds the processes that descend from a member of the
// group without being in it. Without Linux's /proc it finds none.
func descendantsOutside(group int) []*os.Process {
	var pending []processEntry
	children := map[int][]processEntry{}
	for _, entry := range processTable() {
		if entry.group == group {
			pending = append(pending, entry)
		} else {
			children[entry.parent] = append(children[entry.parent], entry)
		}
	}
	var strays []*os.Process
	for ; len(pending) > 0; pending = pending[1:] {
		parent := pending[0].id
		for _, child := range children[parent] {
			// The handle stays with this process even if its id is used again.
			if stray, err := os.FindProcess(child.id); err == nil {
				strays = append(strays, stray)
			}
			pending = append(pending, child)
		}
		delete(children, parent)
	}
	return strays
}

func processTable() []processEntry {
	folder, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Readdirnames(-1) // A part of the table is better than none.
	var table []processEntry
	for _, name := range names {
		id, err := strconv.Atoi(name)
		if err != nil {
			continue
		}
		// The kernel's own threads, which are often most of the table, are in group 0.
		group, err := syscall.Getpgid(id)
		if err == nil && group != 0 {
			table = append(table, processEntry{id: id, parent: parentOf(name), group: group})
		}
	}
	return table
}

// parentOf gives 0 for a process that has gone. It is called for every process
// of the machine, so it makes three system calls where os.ReadFile makes ten.
func parentOf(id string) int {
	file, err := syscall.Open("/proc/"+id+"/stat", syscall.O_RDONLY|syscall.O_CLOEXEC, 0)
	if err != nil {
		return 0
	}
	defer syscall.Close(file)
	var start [256]byte
	length, err := syscall.Read(file, start[:])
	if err != nil {
		return 0
	}
	// After the name come the state and the parent. The name, in brackets, may itself hold spaces and brackets.
	stat := start[:length]
	fields := bytes.SplitN(stat[bytes.LastIndexByte(stat, ')')+1:], []byte(" "), 4)
	if len(fields) < 4 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[2]))
	return parent
}
