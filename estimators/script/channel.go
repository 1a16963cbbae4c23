package script

import (
	"crypto/rand"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"runtime"
	"time"
)

// A channel carries the exchange with a worker. It is none of the standard
// streams, so nothing that a script prints or reads can touch it.
type channel interface {
	io.ReadWriteCloser
	SetDeadline(time.Time) error
}

// A dialer is a channel that awaits its worker.
type dialer interface {
	// connect is called once the worker has started. Close interrupts it.
	connect(deadline time.Time) (channel, error)
	io.Closer
}

// useLoopback is set where a child cannot inherit further pipes.
var useLoopback = runtime.GOOS == "windows"

// prepare tells cmd how to reach this program.
func prepare(cmd *exec.Cmd) (dialer, error) {
	if useLoopback {
		return listen(cmd)
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		closeAll(theirRequests, requests)
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{theirRequests, theirReplies}
	cmd.Env = append(cmd.Env, "RATEBENCH_CHANNEL=pipes")
	return &pipes{requests, replies, theirRequests, theirReplies}, nil
}

// pipes are the worker's descriptors 3 and 4.
type pipes struct{ requests, replies, theirRequests, theirReplies *os.File }

func (p *pipes) connect(time.Time) (channel, error) {
	closeAll(p.theirRequests, p.theirReplies)
	return p, nil
}

func (p *pipes) Read(b []byte) (int, error)  { return p.replies.Read(b) }
func (p *pipes) Write(b []byte) (int, error) { return p.requests.Write(b) }

func (p *pipes) SetDeadline(t time.Time) error {
	if err := p.requests.SetDeadline(t); err != nil {
		return err
	}
	return p.replies.SetDeadline(t)
}

func (p *pipes) Close() error {
	closeAll(p.requests, p.replies, p.theirRequests, p.theirReplies)
	return nil
}

// closeAll is for what holds no data, and may be closed already.
func closeAll(list ...io.Closer) {
	for _, c := range list {
		c.Close()
	}
}

// A loopback listens on 127.0.0.1 until a caller gives the token.
type loopback struct {
	*net.TCPListener
	token string
}

func listen(cmd *exec.Cmd) (dialer, error) {
	listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, err
	}
	l := loopback{listener, rand.Text()}
	cmd.Env = append(cmd.Env, fmt.Sprintf("RATEBENCH_CHANNEL=%d %s", l.Addr().(*net.TCPAddr).Port, l.token))
	return l, nil
}

func (l loopback) connect(deadline time.Time) (channel, error) {
	defer l.Close()
	if err := l.SetDeadline(deadline); err != nil {
		return nil, err
	}
	for {
		conn, err := l.Accept()
		if err != nil {
			return nil, err
		}
		given := make([]byte, len(l.token))
		if conn.SetDeadline(time.Now().Add(5*time.Second)) == nil {
			if _, err := io.ReadFull(conn, given); err == nil && string(given) == l.token {
				return conn, nil
			}
		}
		conn.Close()
	}
}
