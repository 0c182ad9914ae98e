package parallel_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"puppet-impact/internal/base/parallel"
)

func TestInOrder(t *testing.T) {
	const count = 500
	var got, want []int
	for i := range count {
		want = append(want, i*i)
	}
	square := func(_ context.Context, i int) (int, error) { return i * i, nil }
	err := parallel.InOrder(t.Context(), 4, count, square, func(n int) error {
		got = append(got, n)
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnErrorReleasesWaitingWorkers(t *testing.T) {
	failure := errors.New("the first fails")
	others := make(chan int, 1000)
	produce := func(_ context.Context, i int) (int, error) {
		if i > 0 {
			others <- i
			return i, nil
		}
		// By now the other worker is far ahead, and waits for this one.
		for range 8 {
			<-others
		}
		return 0, failure
	}
	if err := parallel.InOrder(t.Context(), 2, 1000, produce, func(int) error { return nil }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
}

func TestAPanicIsAnInternalError(t *testing.T) {
	err := parallel.Each(t.Context(), 2, 10, func(context.Context, int) error { panic("a bug") })
	if internal, ok := errors.AsType[*parallel.InternalError](err); !ok || internal.Panic != "a bug" {
		t.Errorf("got %v", err)
	}
}
