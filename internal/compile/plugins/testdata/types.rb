# frozen_string_literal: true

# Prints what Puppet knows of each custom resource type on a module path: ruby types.rb MODULEPATH
require 'json'
require 'puppet'

Puppet.initialize_settings(['--modulepath', ARGV[0]])
environment = Puppet::Node::Environment.create(:production, [ARGV[0]])
$LOAD_PATH.concat(Dir["#{ARGV[0]}/*/lib"])
Puppet.override(current_environment: environment, loaders: Puppet::Pops::Loaders.new(environment)) do
  names = Dir["#{ARGV[0]}/*/lib/puppet/type/*.rb"].map { |file| File.basename(file, '.rb') }.uniq.sort
  described = names.filter_map do |name|
    type = Puppet::Type.type(name)
    type&.key_attributes&.any? && { name: name, attributes: (type.validproperties | type.parameters).sort, namevars: type.key_attributes.sort,
              sharesNames: !type.isomorphic?, refreshes: type.method_defined?(:refresh) }
  rescue StandardError, ScriptError
    nil # it needs a gem that is not installed
  end
  puts described.to_json
end
