package main

import (
	"errors"
	"fmt"
	"os/exec"
	"regexp"
)

// killedReplica reports the interop test that kills one of two replicas, as that has a PostgreSQL.
func killedReplica(_ *workspace, name string, _ int) error {
	output, err := exec.Command("go", "test", "-tags=interop", "-count=1", "-v", "-run=TestReplicasShareRuns/killed", "fruxon/interop").CombinedOutput()
	summary := regexp.MustCompile(`killed: (\d+ runs moved.*)`).FindSubmatch(output)
	if err != nil || summary == nil {
		return errors.Join(err, fmt.Errorf("the test did not pass:\n%s", output))
	}
	fmt.Printf("%-20s %s\n", name, summary[1])
	return nil
}
