package analyzers

import (
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"puppet-impact/internal/base/trace"
	"puppet-impact/internal/project/index"
)

// maxSearches is the number of words after which one summary of all files is cheaper than a search for each.
const maxSearches = 20

// Search returns a function that summarises what some files say about a word, for rules that need to know how the rest
// of the repo uses a name. A run on the whole repo makes one summary of all the files. A run on a few files parses only
// those whose text has the word, in any case. So the caller must ask a summary only about its word, and the answer must
// not depend on a file without it.
func Search[T any](repo *Repo, files func() []string, summarise func(files []string) T) func(word string) T {
	whole := sync.OnceValue(func() T { return summarise(files()) })
	var byWord trace.Memo[string, T]
	var searches atomic.Int32
	return func(word string) T {
		if repo.isMostlyInScope() || word == "" {
			return whole()
		}
		word = strings.ToLower(word)
		return byWord.Get(trace.Untracked, word, func(*trace.Set) T {
			if searches.Add(1) > maxSearches {
				return whole()
			}
			return summarise(repo.FilesWith(files(), word))
		})
	}
}

// FilesWith returns those of some files whose text has a word, which is given in lower case.
func (r *Repo) FilesWith(files []string, word string) (found []string) {
	for i, text := range index.Parallel(files, r.LowerText) {
		if strings.Contains(text, word) {
			found = append(found, files[i])
		}
	}
	return found
}

// Words returns all that could be a name in the text of a file that has no syntax tree.
func Words(text string) (words []string) {
	isSeparator := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_:-", r)
	}
	for word := range strings.FieldsFuncSeq(text, isSeparator) {
		words = append(words, strings.Trim(word, ":"))
	}
	return words
}
