package project

import "puppet-impact/internal/project/standin"

// StandInRevisions returns what stand-ins are made from: the head and, if there is one, the base.
func (w *Workspace) StandInRevisions() (revisions []standin.Revision) {
	for _, side := range w.sides() {
		revisions = append(revisions, standin.Revision{Environment: side.Environment, DataPaths: dataPaths(side)})
	}
	return revisions
}
