class IPAddr
  include Comparable

  class Error < ArgumentError; end
  class InvalidAddressError < Error; end
  class AddressFamilyError < Error; end
  class InvalidPrefixError < InvalidAddressError; end

  # The numbers of AF_INET and AF_INET6 on Linux, with the bits in an address of each.
  WIDTHS = { 2 => 32, 10 => 128 }.freeze

  # Code in modules reads @addr and @mask_addr, so they hold what they do in Ruby.
  attr_reader :family

  def self.ntop(bytes) = new_ntoh(bytes).to_string
  def self.new_ntoh(bytes) = new(bytes.unpack1('H*').hex, WIDTHS.key(8 * bytes.bytesize))

  def initialize(address = '::', family = nil)
    unless address.is_a?(String)
      raise AddressFamilyError, 'address family must be specified' unless WIDTHS.key?(family)

      @family = family
      @addr = checked(address.to_i)
      self.prefix = width
      return
    end
    text, length = address.split('/', 2)
    text = text.to_s.sub(/\A\[(.*)\]\z/, '\1')
    @family = text.include?(':') ? 10 : 2
    raise AddressFamilyError, 'address family mismatch' if WIDTHS.key?(family) && family != @family

    text, @zone = text.split(/(?=%\w+\z)/) if ipv6?
    @addr = ipv4? ? read_ipv4(text) : read_ipv6(text)
    self.prefix = length ? read_prefix(length) : width
  end

  def to_i = @addr
  def prefix = @prefix
  def ipv4? = family == 2
  def ipv6? = family == 10
  def ipv4_mapped? = ipv6? && @addr >> 32 == 0xffff
  def ipv4_compat? = ipv6? && @addr >> 32 == 0 && @addr > 1
  def loopback? = within?('127.0.0.0/8', '::1')
  def private? = within?('10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', 'fc00::/7')
  def link_local? = within?('169.254.0.0/16', 'fe80::/10')
  def ipv4_mapped = IPAddr.new(@addr | (0xffff << 32), 10).mask(96 + prefix)
  def native = ipv4_mapped? || ipv4_compat? ? IPAddr.new(@addr & 0xffffffff, 2) : self
  def netmask = spell(@mask_addr)
  def to_string = "#{spell(@addr)}#{@zone}"
  def inspect = "#<IPAddr: IPv#{ipv4? ? 4 : 6}:#{to_string}/#{netmask}>"
  def hton = split(@addr, 8).pack('C*')
  def succ = with(@addr + 1)
  def &(other) = with(@addr & coerce(other).to_i)
  def |(other) = with(@addr | coerce(other).to_i)
  def >>(other) = with(@addr >> other)
  def <<(other) = with((@addr << other) & all_ones)
  def ~ = with(@addr ^ all_ones)
  def to_range = IPAddr.new(first, family)..IPAddr.new(last, family)
  def mask(length) = dup.tap { |masked| masked.prefix = length.is_a?(String) ? read_prefix(length) : length }
  def ip6_arpa = "#{split(@addr, 4).reverse.map { |digit| digit.to_s(16) }.join('.')}.ip6.arpa"
  def reverse = ipv4? ? "#{split(@addr, 8).reverse.join('.')}.in-addr.arpa" : ip6_arpa
  def hash = [family, @addr, prefix].hash
  def eql?(other) = other.is_a?(IPAddr) && self == other && prefix == other.prefix
  def ==(other) = (self <=> other) == 0

  def prefix=(length)
    raise InvalidPrefixError, 'invalid length' unless length.is_a?(Integer) && length.between?(0, width)

    @prefix = length
    @mask_addr = all_ones ^ host_bits
    @addr = first
  end

  def <=>(other)
    other = coerce(other)
    @addr <=> other.to_i if other.family == family
  rescue Error, NoMethodError
    nil
  end

  def include?(other)
    other = coerce(other)
    other.family == family && first <= other.first && other.last <= last
  end
  alias === include?

  def to_s
    return to_string if ipv4?
    return "::#{'ffff:' if ipv4_mapped?}#{native}#{@zone}" if ipv4_mapped? || (ipv4_compat? && @addr > 0xffff)

    text = ":#{split(@addr, 16).map { |group| group.to_s(16) }.join(':')}:"
    zeros = text.scan(/:0(?::0)+(?=:)/).max_by(&:size)
    text = text.sub("#{zeros}:", '::') if zeros
    "#{text.sub(/\A:(?!:)/, '').sub(/(?<!:):\z/, '')}#{@zone}"
  end

  protected

  attr_writer :addr

  def first = @addr & @mask_addr
  def last = @addr | host_bits

  private

  def width = WIDTHS[family]
  def all_ones = (1 << width) - 1
  def host_bits = all_ones >> prefix
  def with(number) = dup.tap { |copy| copy.addr = checked(number) }
  def checked(number) = number.between?(0, all_ones) ? number : invalid(number)
  def invalid(text) = raise(InvalidAddressError, "invalid address: #{text}")
  def within?(*networks) = networks.any? { |network| IPAddr.new(network).include?(self) }
  def split(number, bits) = (1..width / bits).map { |i| (number >> (width - bits * i)) & ((1 << bits) - 1) }
  def spell(number) = ipv4? ? split(number, 8).join('.') : split(number, 16).map { |group| format('%04x', group) }.join(':')

  def coerce(other)
    return other if other.is_a?(IPAddr)

    other.is_a?(String) ? IPAddr.new(other) : IPAddr.new(other, family)
  end

  def read_ipv4(text)
    invalid(text) unless Resolv::IPv4::Regex.match?(text)
    text.split('.').reduce(0) { |number, octet| (number << 8) | octet.to_i }
  end

  def read_ipv6(text)
    halves = text.sub(/(?<=:)\d+\.\d+\.\d+\.\d+\z/) { |quad| format('%x:%x', *read_ipv4(quad).divmod(0x10000)) }.split('::', -1)
    left, right = halves.map { |half| half.split(':', -1) }
    groups = right ? left + ['0'] * [8 - left.size - right.size, 1].max + right : left
    invalid(text) unless halves.size <= 2 && groups.size == 8 && groups.all?(/\A\h{1,4}\z/)
    groups.reduce(0) { |number, group| (number << 16) | group.hex }
  end

  def read_prefix(text)
    raise InvalidPrefixError, 'leading zeros in prefix' if text.match?(/\A0\d+\z/)
    return text.to_i if text.match?(/\A\d+\z/)

    mask = IPAddr.new(text)
    raise InvalidPrefixError, 'address family is not same' unless mask.family == family

    hosts = mask.to_i ^ all_ones
    raise InvalidPrefixError, "invalid mask #{text}" unless (hosts & (hosts + 1)).zero?

    width - hosts.bit_length
  end
end
