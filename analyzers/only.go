package analyzers

// Only limits the scope to some files, without listing the others. An editor asks for that at each keystroke.
// As for a change, no rule then searches the whole repo for the users of a class.
func (r *Repo) Only(names ...string) {
	scope := &changeScope{files: map[string]bool{}}
	for _, name := range names {
		scope.files[name] = true
	}
	r.change = scope
	r.Scope = func(name string) bool { return scope.files[name] }
}
