package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"github.com/machinesim/machinesim/internal/reportdir"
)

const (
	exitOK = iota
	exitSubjectAtFault
	exitBadInput
	exitHarnessFailed
	// exitNobodyReads is what a shell shows for any tool whose reader has gone.
	exitNobodyReads = 128 + int(syscall.SIGPIPE)
)

// exitError gives an error its exit code. An error without one is bad usage: the command has not begun its work.
type exitError struct {
	code int
	// cause is nil when the command has already said what is wrong.
	cause error
}

func (e exitError) Error() string { return fmt.Sprint(e.cause) }
func (e exitError) Unwrap() error { return e.cause }

func badInput(cause error) error      { return exitError{exitBadInput, cause} }
func harnessFailed(cause error) error { return exitError{exitHarnessFailed, cause} }

func isBadUsage(err error) bool { return err != nil && !errors.As(err, &exitError{}) }

// notWritten is for a command that could not end its work. A user's file in the way of a report is bad input,
// however late it shows.
func notWritten(cause error) error {
	if errors.Is(cause, reportdir.ErrForeign) {
		return badInput(cause)
	}
	return harnessFailed(cause)
}

// reportExit prints what went wrong, and returns the exit code.
func reportExit(stderr io.Writer, err error) int {
	if err == nil {
		return exitOK
	}
	if write, ok := errors.AsType[*fs.PathError](err); ok && write.Path == os.Stdout.Name() && errors.Is(write, syscall.EPIPE) {
		return exitNobodyReads
	}
	exit := exitError{exitBadInput, err}
	errors.As(err, &exit)
	if exit.cause != nil {
		_, _ = fmt.Fprintln(stderr, "machinesim:", exit.cause)
	}
	return exit.code
}
