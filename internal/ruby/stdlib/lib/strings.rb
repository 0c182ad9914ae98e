class StringIO
  include Enumerable

  attr_reader :string
  attr_accessor :pos

  def self.open(*args) = block_given? ? yield(new(*args)) : new(*args)

  def initialize(string = +'', mode = 'r+')
    @string = mode.start_with?('w') ? string.clear : string
    @pos = mode.start_with?('a') ? string.bytesize : 0
  end

  def size = string.bytesize
  def eof? = @pos >= size
  def rewind = @pos = 0
  def close = nil
  def flush = self
  def <<(item) = tap { write(item) }
  def print(*items) = write(*items) && nil
  def printf(*args) = print(format(*args))
  def puts(*items) = print(*(items.empty? ? [''] : items.flatten).map { |item| "#{item.to_s.delete_suffix("\n")}\n" })
  def read(count = nil) = count ? (consume(count).b unless eof?) : consume(size)
  def gets = eof? ? nil : consume(string.byteslice(@pos..)[/.*\n?/].bytesize)
  def getc = eof? ? nil : consume(string.byteslice(@pos..)[0].bytesize)
  def readline = gets || raise(EOFError, 'end of file reached')
  def readlines(chomp: false) = chomp ? map(&:chomp) : to_a

  def write(*items)
    text = items.map(&:to_s).join.force_encoding(string.encoding)
    eof? ? string << text : string.replace("#{string.byteslice(0, @pos)}#{text}#{string.byteslice(@pos + text.bytesize..)}")
    @pos += text.bytesize
    text.bytesize
  end

  def each
    return to_enum unless block_given?

    yield gets until eof?
    self
  end

  alias each_line each
  alias length size
  alias tell pos
  alias eof eof?

  private

  def consume(count) = string.byteslice(@pos, count).tap { |text| @pos += text.bytesize }
end

class StringScanner
  attr_reader :string
  attr_accessor :pos

  def initialize(string)
    @string = string
    @pos = 0
  end

  def rest = string.byteslice(pos..)
  def eos? = pos >= string.bytesize
  def peek(count) = string.byteslice(pos, count)
  def matched = self[0]
  def matched? = !@match.nil?
  def captures = @match&.captures
  def [](group) = @match && @match[group]
  def check(pattern) = (@match = /\A#{Regexp.union(pattern)}/.match(rest)) && matched
  def check_until(pattern) = (@match = pattern.match(rest)) && (@match.pre_match + matched)
  def scan(pattern) = pass(check(pattern))
  def scan_until(pattern) = pass(check_until(pattern))
  def match?(pattern) = check(pattern)&.bytesize
  def skip(pattern) = scan(pattern)&.bytesize
  def skip_until(pattern) = scan_until(pattern)&.bytesize
  def exist?(pattern) = check_until(pattern)&.bytesize
  def rest? = !eos?
  def rest_size = rest.bytesize
  def matched_size = matched&.bytesize
  def post_match = @match&.post_match
  def bol? = pos.zero? || string.getbyte(pos - 1) == 10
  def getch = scan(/./m)
  def terminate = tap { @pos = string.bytesize }

  private

  def pass(text) = text&.tap { @pos += text.bytesize }
end
