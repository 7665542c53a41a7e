package server

import (
	"net/http"

	"fruxon/internal/api"
	"fruxon/internal/server/metrics"
)

// MetricsPath is where Prometheus looks by default. The key says which workspace is meant.
const MetricsPath = "/metrics"

func (s *Server) scrape(w http.ResponseWriter, request *http.Request) error {
	who, err := authenticate(s.app.Stores.Keys, request)
	if err != nil {
		return err
	}
	if !who.Can(api.ReadTraces) {
		return missingScope(api.ReadTraces, who)
	}
	offered, err := s.app.Stores.Runs.Offered(request.Context(), who.Workspace)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", metrics.ContentType)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = w.Write(s.app.Runner.Metrics.Text(who.Workspace, offered)) // The caller may have gone.
	return nil
}
