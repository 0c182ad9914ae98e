# frozen_string_literal: true

# Loads YAML texts as Hiera does. Each line of the input is a text in Base64. Each line of the output is
# "error" or the value, in the notation of describe in jruby_test.go.
require 'yaml'

def quote(text)
  %("#{text.b.gsub(/[^ -~]|["\\]/n) { |byte| format('\\x%02x', byte.ord) }}")
end

def describe(value)
  case value
  when nil then 'null'
  when String then quote(value)
  when Symbol then ":#{quote(value.to_s)}"
  when Integer then value.bit_length > 63 ? 'huge' : value.to_s
  when Float then value.nan? ? 'nan' : "float(#{[value].pack('G').unpack1('H*')})"
  when Array then "[#{value.map { |item| describe(item) }.join(', ')}]"
  when Hash
    pairs = value.to_h { |key, item| [key.is_a?(Symbol) ? key.to_s : key, item] }
    "{#{pairs.map { |key, item| "#{describe(key)}: #{describe(item)}" }.join(', ')}}"
  else value.to_s
  end
end

$stdin.each_line do |line|
  text = line.unpack1('m').force_encoding('UTF-8')
  puts describe(YAML.safe_load(text, permitted_classes: [Symbol], aliases: true))
rescue Exception # Java's own exceptions, and the overflow on an alias inside its anchor, fail a lookup too
  puts 'error'
end
