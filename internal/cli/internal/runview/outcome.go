package runview

import (
	"fruxon/internal/api"
	"fruxon/internal/api/client"
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/render"
	"fruxon/internal/ndjson"
)

// Await follows a run to its end or its next pause, and then each run that was
// waiting on it. It returns the last one's closing frame, or its failure.
func Await(c *command.Call, ref api.RecordRef) (*ndjson.Done, error) {
	workspace, err := c.Client()
	if err != nil {
		return nil, err
	}
	for event, err := range client.Stream(c.Ctx, workspace, api.FollowRun, api.FollowRequest{RecordRef: ref}) {
		if err != nil {
			return nil, err
		}
		if !event.EndsRun() {
			continue
		}
		record, err := command.Do(c, api.GetRecord, ref)
		if err != nil {
			return nil, err
		}
		if record.Parent != nil {
			return Await(c, api.RecordRef(*record.Parent))
		}
		frame, err := translate(ref.Agent, event)
		if done, ended := frame.(ndjson.Done); ended {
			return &done, nil
		}
		return nil, err
	}
	return nil, client.BrokenStream()
}

// PrintDone shows people a closing frame that Await returned.
func PrintDone(p *render.Printer, done ndjson.Done) { forPeople(p, p)(done) }
