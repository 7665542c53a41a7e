package daemon

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"

	"fruxon/internal/base/document"
	"fruxon/internal/cli/serve"
	"fruxon/internal/exitcode"
)

// socket is where a server listens, and how clients reach it.
type socket struct {
	net.Listener
	tls       *tls.Config
	published *url.URL // Nil unless --public-url was given.
}

func listen(options serve.Options) (s socket, err error) {
	address, err := net.ResolveTCPAddr("tcp", options.Listen)
	if err != nil {
		return s, exitcode.New(exitcode.Validation, "invalid_flag_value", "--listen is not an address: %w.", err).WithHint("Write it as 127.0.0.1:8417.")
	}
	if s.published, err = parsePublicURL(options.PublicURL); err != nil {
		return s, err
	}
	if s.tls, err = loadCertificate(options.TLSCert, options.TLSKey); err != nil {
		return s, err
	}
	if s.tls == nil && !address.IP.IsLoopback() && !options.AllowHTTP {
		return s, exitcode.New(exitcode.Validation, "tls_required", "%s is not loopback, so keys would cross the network in the clear.", options.Listen).
			WithHint("Pass --tls-cert and --tls-key, or --allow-http behind a proxy that ends TLS.")
	}
	if s.Listener, err = net.ListenTCP("tcp", address); err != nil {
		return s, exitcode.New(exitcode.Conflict, "listen_failed", "Cannot listen: %w.", err).WithHint("Pass another --listen. Port 0 picks a free one.")
	}
	return s, nil
}

func parsePublicURL(given string) (*url.URL, error) {
	if given == "" {
		return nil, nil
	}
	parsed, err := url.Parse(strings.TrimRight(given, "/"))
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(given, "?#") {
		return nil, exitcode.New(exitcode.Validation, "invalid_flag_value", "--public-url is not a plain http or https address.").WithHint("Write it as https://agents.example.com.")
	}
	return parsed, nil
}

// loadCertificate returns nil if neither file is named.
func loadCertificate(certFile, keyFile string) (*tls.Config, error) {
	if certFile == "" && keyFile == "" {
		return nil, nil
	}
	if certFile == "" || keyFile == "" {
		return nil, exitcode.New(exitcode.Validation, "invalid_tls", "--tls-cert and --tls-key go together.").WithHint("Pass both.")
	}
	chain, err := document.ReadFile(certFile)
	if err != nil {
		return nil, err
	}
	key, err := document.ReadFile(keyFile)
	if err != nil {
		return nil, err
	}
	certificate, err := tls.X509KeyPair(chain, key)
	if err != nil {
		return nil, exitcode.New(exitcode.Validation, "invalid_tls", "Cannot use the certificate: %w.", err).WithHint("Pass a PEM certificate chain and its PEM private key.")
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12}, nil
}

func (s socket) serve(server *http.Server) error {
	if s.tls != nil {
		return server.ServeTLS(s.Listener, "", "")
	}
	return server.Serve(s.Listener)
}

// asPublished makes the links in answers point at the public address, whatever a proxy passes on.
func (s socket) asPublished(next http.Handler) http.Handler {
	if s.published == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request = request.Clone(request.Context())
		request.Host = s.published.Host
		request.Header.Set("X-Forwarded-Proto", s.published.Scheme)
		next.ServeHTTP(w, request)
	})
}

// url is the public address, or else one that works on this machine.
func (s socket) url() string {
	if s.published != nil {
		return s.published.String()
	}
	address := *s.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	if s.tls != nil {
		return "https://" + address.String()
	}
	return "http://" + address.String()
}
