//go:build unix

package process

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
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
	folders, _ := os.ReadDir("/proc")
	var table []processEntry
	for _, folder := range folders {
		id, err := strconv.Atoi(folder.Name())
		if err != nil {
			continue
		}
		stat, err := os.ReadFile("/proc/" + folder.Name() + "/stat")
		if err != nil {
			continue
		}
		// The program's name, in brackets, may itself hold spaces and brackets.
		afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
		entry, state := processEntry{id: id}, ""
		if _, err := fmt.Sscan(string(afterName), &state, &entry.parent, &entry.group); err == nil {
			table = append(table, entry)
		}
	}
	return table
}
