package analyzers

import "puppet-impact/internal/project/index"

// EntriesWith returns the keys in scope of those data files whose text passes a test. It parses no other file.
func (r *Repo) EntriesWith(test func(text string) bool) (entries []index.Entry) {
	for _, file := range r.DataFilesAmong(r.Files("")) {
		if !test(r.Text(file.Path)) {
			continue
		}
		entries = append(entries, index.Filter(file.Entries(), func(e index.Entry) bool { return r.KeyScope(file.Path, e.Name) != KeyUntouched })...)
	}
	return entries
}
