//go:build interop

package interop

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// databaseProxy stands on loopback between a client and PostgreSQL, and fails as a network does.
type databaseProxy struct {
	address string

	mu     sync.Mutex
	silent bool
	links  []*proxyLink
	trap   *commitTrap
}

// proxyLink is one connection. Once it is silent it stays so, and neither end hears of the other's closing.
type proxyLink struct {
	client, server net.Conn
	silent         atomic.Bool
	marked         bool // It has carried the trap's text.
}

// commitTrap springs once, at the commit that follows a text on its connection.
type commitTrap struct {
	after   string
	arrives bool // PostgreSQL gets the commit, and only its answer is lost.
	outage  bool // All connections go silent, and not only this one.
}

func newDatabaseProxy(t *testing.T, socket string) *databaseProxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &databaseProxy{address: listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		p.mu.Lock()
		defer p.mu.Unlock()
		for _, link := range p.links {
			link.close()
		}
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("unix", socket)
			if err != nil {
				client.Close()
				continue
			}
			link := &proxyLink{client: client, server: server}
			p.mu.Lock()
			link.silent.Store(p.silent)
			p.links = append(p.links, link)
			p.mu.Unlock()
			go link.pass(client, server, func(data []byte) bool { return p.letsThrough(link, data) })
			go link.pass(server, client, func([]byte) bool { return true })
		}
	}()
	return p
}

func (l *proxyLink) close() {
	l.client.Close()
	l.server.Close()
}

func (l *proxyLink) pass(from, to net.Conn, allowed func([]byte) bool) {
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if !l.silent.Load() && allowed(buffer[:n]) {
			_, _ = to.Write(buffer[:n]) // The other direction notices a closed end.
		}
		if err != nil {
			if !l.silent.Load() {
				l.close()
			}
			return
		}
	}
}

func (p *databaseProxy) letsThrough(link *proxyLink, data []byte) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	trap := p.trap
	if trap == nil {
		return true
	}
	link.marked = link.marked || bytes.Contains(data, []byte(trap.after))
	if !link.marked || !bytes.Contains(data, []byte("COMMIT")) {
		return true
	}
	p.trap = nil
	link.silent.Store(true)
	if trap.outage {
		p.silenceLocked()
	}
	return trap.arrives
}

func (p *databaseProxy) set(trap commitTrap) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.trap = &trap
}

func (p *databaseProxy) sprung() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.trap == nil
}

func (p *databaseProxy) silence() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.silenceLocked()
}

func (p *databaseProxy) silenceLocked() {
	p.silent = true
	for _, link := range p.links {
		link.silent.Store(true)
	}
}

// restore lets new connections through.
func (p *databaseProxy) restore() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.silent = false
}
