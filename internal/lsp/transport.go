package lsp

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

const (
	// MaxMessageSize is the size in bytes of the largest message that is read.
	MaxMessageSize = 16 << 20
	maxHeaderSize  = 64 << 10
)

// stream is the library's stream with a reader of our own. The library's sets aside up to 1 GiB for a message,
// and ends the session at one that it cannot decode.
type stream struct {
	jsonrpc2.Stream
	// allowance is what may still be read for the message that is coming in.
	allowance *io.LimitedReader
	in        *textproto.Reader
	// refused is told of each message that is skipped.
	refused func(error)
}

// pipes are the two ends of a session. They belong to the caller, so Close leaves them open.
type pipes struct {
	io.Reader
	io.Writer
}

func (pipes) Close() error { return nil }

func newStream(in io.Reader, out io.Writer, refused func(error)) *stream {
	allowance := &io.LimitedReader{R: in}
	return &stream{
		Stream:    jsonrpc2.NewHeaderStream(pipes{in, out}),
		allowance: allowance, in: textproto.NewReader(bufio.NewReader(allowance)), refused: refused,
	}
}

// Read returns the next message that is well formed and not too large.
func (s *stream) Read(context.Context) (jsonrpc2.Message, int64, error) {
	for {
		size, err := s.readHeader()
		if err != nil {
			return nil, 0, err
		}
		s.allowance.N = size
		if size > MaxMessageSize {
			s.refused(fmt.Errorf("skipped a message of %d bytes from the editor; the limit is %d MiB", size, MaxMessageSize>>20))
			if _, err := io.CopyN(io.Discard, s.in.R, size); err != nil {
				return nil, 0, err
			}
			continue
		}
		body := make([]byte, size)
		if _, err := io.ReadFull(s.in.R, body); err != nil {
			return nil, 0, err
		}
		message, err := jsonrpc2.DecodeMessage(body)
		if err == nil {
			return message, size, nil
		}
		s.refused(fmt.Errorf("skipped a message from the editor that is not JSON-RPC: %w", err))
	}
}

// readHeader returns the size of the body that follows.
func (s *stream) readHeader() (int64, error) {
	s.allowance.N = maxHeaderSize
	header, err := s.in.ReadMIMEHeader()
	switch {
	case err != nil && s.allowance.N == 0:
		return 0, fmt.Errorf("the header of a message is larger than the limit of %d KiB", maxHeaderSize>>10)
	case errors.Is(err, io.EOF):
		return 0, err
	}
	size, sizeErr := strconv.ParseInt(header.Get("Content-Length"), 10, 64)
	if err != nil || sizeErr != nil || size < 0 {
		return 0, errors.New("the input is not the Language Server Protocol: a message has no Content-Length")
	}
	return size, nil
}

// codec encodes the protocol's unions. The library only installs its own together with a handler that runs
// notifications out of order.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error)      { return protocol.Marshal(v) }
func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }
