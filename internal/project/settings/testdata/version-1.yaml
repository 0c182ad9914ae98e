# Settings of puppet-impact. Paths are relative to this file.
version: 1
puppet_version: 7
environment: staging
environment_dir: puppet
global_hiera: puppet/modules/server/files/hiera.yaml
path_map:
  /etc/puppetlabs/hieradata: puppet/hieradata

# These hold modules, and no environment.conf puts them on the module path.
basemodulepath:
  - puppet/site

# A folder with a CERTNAME.json for each node, as `puppet facts show` writes it.
facts: puppet/facts

# Values for what cannot be worked out here.
# stubs:
#   functions:
#     dns_a: [192.0.2.1]
#   keys:
#     profile::db::password: not-the-real-one
