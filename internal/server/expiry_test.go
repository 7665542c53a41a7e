package server_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"fruxon/internal/api"
)

// A process that lives on, such as a suite's, does not look for expired gates at each request.
func TestAGateExpiresOnTimeInABusyProcess(t *testing.T) {
	c := newShop(t).newCell(t, caller, needApproval)
	c.deploy(c.builders[caller], c.agent, 2, strings.Replace(needApproval.body(), `"humanApproval": {}`, `"humanApproval": {"expiresInSeconds": 1}`, 1))
	c.start()
	expiredBy := time.Now().Add(time.Second)
	c.ids["record"] = c.newest("executionRecords")
	for late := false; !late; time.Sleep(5 * time.Millisecond) {
		late = time.Now().After(expiredBy)
		record := c.build(http.MethodGet, api.Route(api.GetRecord).Expand(c.ids), "")
		if late && !strings.Contains(record, api.ReasonGateExpired) {
			t.Fatalf("past the gate's time, its run is %s", record)
		}
	}
}
