# Compiles catalogs for puppet-impact: one request on each line of standard input, one reply on each
# line of standard output. The arguments are Puppet's settings.
require 'json'

replies = $stdout.dup
replies.sync = true
$stdout.reopen(File::NULL) # the code may print
Encoding.default_external = Encoding::UTF_8

require 'puppet'
Puppet.initialize_settings(ARGV)
Puppet::Node::Facts.indirection.terminus_class = :memory
environment = Puppet.lookup(:environments).get!(Puppet[:environment])

def node_of(request, environment)
  name = request['name']
  facts = request['facts'].merge('clientversion' => request['facts']['clientversion'] || Puppet.version)
  node = Puppet::Node.new(name, classes: request['classes'], parameters: request['parameters'])
  node.environment = environment
  node.fact_merge(Puppet::Node::Facts.new(name, facts))
  node.add_server_facts('serverversion' => Puppet.version, 'servername' => Puppet[:certname], 'serverip' => '192.0.2.1')
  node.trusted_data = request['trusted']
  node
end

$stdin.binmode.each_line do |line|
  request = JSON.parse(line.force_encoding(Encoding::UTF_8), max_nesting: false)
  Puppet.override(current_environment: environment, rich_data: true) do
    catalog = Puppet::Parser::Compiler.compile(node_of(request, environment))
    kept = catalog.filter { |resource| resource.virtual? && !resource.exported? }
    replies.puts JSON.generate({ catalog: kept.to_data_hash }, max_nesting: false)
  rescue StandardError, ScriptError, SystemStackError => e
    replies.puts JSON.generate(error: e.message.dup.force_encoding(Encoding::UTF_8).scrub)
  end
end
