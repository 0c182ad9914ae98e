# A data file is described by the location that names it best.
. "$(dirname "$0")/../lib.sh"

repo; put hiera.yaml "version: 5
hierarchy:
  - {name: Groups, paths: ['models/%{facts.model}.yaml', 'racks/%{facts.rack}.yaml']}
  - {name: Site, path: '%{facts.site}', lookup_key: profile::expand}
  - {name: Environment, path: '%{environment}.yaml'}
  - {name: Common, path: common.yaml}
  - {name: Shared, path: shared, lookup_key: profile::expand}"; base
for file in common staging models/a/b shared/ntp; do put "data/$file.yaml" 'key: 1'; done
git add -A; run check --format json
says() { echo "any(.files[]; .path == \"data/$1.yaml\" and (.reason | test(\"$2\")))"; }
expect 'a location that names it outright' "$(says common 'every node.*Common')"
expect 'no environment has a slash in its name' "$(says models/a/b 'group.*models/')"
expect 'a folder that a custom backend reads' "$(says shared/ntp 'every node.*Shared')"
expect 'the data of one environment' "$(says staging 'every node of an environment')"
