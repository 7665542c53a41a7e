package project

import (
	"fruxon/internal/cli/command"
	"fruxon/internal/cli/internal/working"
	"fruxon/internal/exitcode"
	"fruxon/internal/project/knowledge"
)

// compareDocuments adds what the agent's asset lacks to a step.
func (s *step) compareDocuments(c *command.Call) error {
	if s.file.Knowledge == nil {
		return nil
	}
	workspace, err := c.Client()
	if err != nil {
		return err
	}
	if s.documents, err = knowledge.Compare(c.Ctx, workspace, s.ID, s.file.Knowledge); err != nil {
		return err
	}
	changes := s.documents.Changes
	s.Documents = &changes
	differs := s.Action == Updated && changes.Added+changes.Changed+changes.Removed > 0
	if s.Action != Created && (differs || s.documents.Pending()) {
		s.Action, s.Changes = Updated, append(s.Changes, "documents")
	}
	working.NoteSkipped(c, s.documents.Problems)
	return nil
}

// refuseSkipped is what --strict adds to a plan.
func refuseSkipped(steps []step) error {
	for _, s := range steps {
		if s.documents == nil || len(s.documents.Problems) == 0 {
			continue
		}
		return exitcode.New(exitcode.Validation, "document_skipped", "Not every document of %s can be read. %s", s.File,
			s.documents.Problems[0]).
			WithHint("Nothing was changed. Convert or move each such file, or leave out --strict.").WithDetails(s.documents.Skipped)
	}
	return nil
}
