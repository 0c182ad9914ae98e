package project

import "puppet-impact/rules"

// PointAtUserFiles moves the places in the finished report of a comparison from the head, which may be the result
// of a merge, to the user's own files.
func (w *Workspace) PointAtUserFiles(report *rules.Report) { w.change.pair.PointAtUserFiles(report) }
