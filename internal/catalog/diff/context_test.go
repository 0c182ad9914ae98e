package diff

import "testing"

func TestShareContext(t *testing.T) {
	const (
		first  = "@@ -1,3 +1,3 @@\n listen a\n-workers 2\n+workers 4\n end\n"
		second = "@@ -5,3 +5,3 @@\n listen b\n-workers 2\n+workers 4\n end\n"
		short  = "@@ -1 +1 @@\n-workers 2\n+workers 4\n"
	)
	if got, want := ShareContext(first, second), "@@ @@\n (differs by node)\n-workers 2\n+workers 4\n end\n"; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	const bare = "@@ @@\n-workers 2\n+workers 4\n"
	for _, got := range []string{ShareContext(ShareContext(first, second), short), ShareContext(ShareContext(short, first), second)} {
		if got != bare {
			t.Errorf("got:\n%s\nwant:\n%s", got, bare)
		}
	}
}
