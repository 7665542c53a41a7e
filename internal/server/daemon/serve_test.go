package daemon

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"fruxon/internal/api"
	"fruxon/internal/cli/serve"
	"fruxon/internal/machine/workspace"
	"fruxon/internal/server/store/db"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// startServer serves a new home until the test ends.
func startServer(t *testing.T, options serve.Options) (site serve.Site, url, address string) {
	options.Listen, options.Rate, options.MaxBody, options.Grace = "127.0.0.1:0", 1000, maxBodyBytes, time.Second
	site = serve.Site{Home: t.TempDir(), Name: "team"}
	settings := serve.Settings{Site: site, Options: options, Getenv: func(string) string { return "" }, Logger: slog.New(slog.DiscardHandler)}
	ctx, stop := context.WithCancel(context.Background())
	listening, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- Host{}.Serve(ctx, settings, func(public, bound string) error {
			url, address = public, bound
			close(listening)
			return nil
		})
	}()
	select {
	case <-listening:
	case err := <-ended:
		stop()
		t.Fatal(err)
	}
	t.Cleanup(func() {
		stop()
		check(t, <-ended)
	})
	return site, url, address
}

func post(t *testing.T, url, token, body string, into any) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	var answer json.RawMessage
	check(t, json.NewDecoder(response.Body).Decode(&answer))
	if response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s", url, answer)
	}
	check(t, json.Unmarshal(answer, into))
}

func TestServesTLS(t *testing.T) {
	lender := httptest.NewTLSServer(http.NotFoundHandler()) // It has a certificate for loopback, and a client that trusts it.
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	check(t, err)
	options := serve.Options{TLSCert: filepath.Join(t.TempDir(), "cert.pem"), TLSKey: filepath.Join(t.TempDir(), "key.pem")}
	check(t, os.WriteFile(options.TLSCert, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}), 0o600))
	check(t, os.WriteFile(options.TLSKey, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	_, url, _ := startServer(t, options)
	response, err := lender.Client().Get(url + "/readyz")
	check(t, err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK || response.TLS == nil {
		t.Errorf("%s answered %s", url, response.Status)
	}
}

func TestLoginLinksUseThePublicURL(t *testing.T) {
	_, _, address := startServer(t, serve.Options{PublicURL: "https://agents.example.com"})
	var login api.PendingLogin
	post(t, "http://"+address+api.LoginPath, "", "{}", &login)
	if !strings.HasPrefix(login.VerificationURI, "https://agents.example.com/") {
		t.Errorf("the login page is at %s", login.VerificationURI)
	}
}

func TestFiresAScheduleThatIsDue(t *testing.T) {
	site, url, _ := startServer(t, serve.Options{})
	key, err := Host{}.Bootstrap(t.Context(), site, "ann", false)
	check(t, err)
	var trigger api.Trigger
	post(t, url+api.TenantPrefix+"team/triggers", key.Token, `{"kind": "SCHEDULE", "displayName": "hourly", "scheduleFrequency": "INTERVAL", "intervalValue": 1, "intervalUnit": "HOURS"}`, &trigger)
	database, err := db.OpenSQLite(t.Context(), workspace.DatabasePath(site.Home))
	check(t, err)
	defer database.Close()
	_, err = database.ExecContext(t.Context(), "UPDATE triggers SET next_at = $1", db.Now())
	check(t, err)
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		events, err := db.Single[int](database.QueryRowContext(t.Context(), "SELECT COUNT(*) FROM trigger_events"))
		if check(t, err); events == 1 {
			return
		}
	}
	t.Error("the schedule did not fire")
}
