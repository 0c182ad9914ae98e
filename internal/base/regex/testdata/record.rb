# frozen_string_literal: true

# Prints what Ruby's engine answers for each line of patterns.txt: ruby record.rb > recorded.json
require 'json'

$VERBOSE = nil
TEXTS = ['', 'a', 'abc', "ab\n", "a\nb\n\n", 'aaa', 'AbC aBc', 'foo.bar-1_2', 'é É ü9', "a b\tc\r\nd", 'abab a{,}',
         '[a]-^\\$+', '10.0.12.255', 'aéb', 'ba&&c:', 'c0ffee'].freeze

# Gives the byte offsets of every match that a scan of the text finds.
def scan(regexp, text)
  found = []
  from = 0
  while from <= text.size && (match = regexp.match(text, from))
    found << (0...match.size).flat_map { |i| match.offset(i).map { |at| at ? text[0, at].bytesize : -1 } }.join(',')
    from = [match.end(0), match.end(0) == match.begin(0) ? match.end(0) + 1 : 0].max
  end
  found.join(' ')
end

cases = File.readlines(File.join(__dir__, 'patterns.txt'), chomp: true, encoding: 'UTF-8').map do |source|
  regexp = Regexp.new(source)
  { source: source, escaped: Regexp.escape(source), matches: TEXTS.map { |text| scan(regexp, text) } }
rescue RegexpError
  { source: source, escaped: Regexp.escape(source), invalid: true }
end
puts "{\"texts\":#{TEXTS.to_json},\"cases\":[\n#{cases.map(&:to_json).join(",\n")}\n]}"
