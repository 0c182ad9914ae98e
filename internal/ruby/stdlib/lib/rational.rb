class Rational
  include Comparable

  attr_reader :numerator, :denominator

  def initialize(numerator, denominator)
    raise ZeroDivisionError, 'divided by 0' if denominator.zero?

    common = numerator.gcd(denominator) * (denominator <=> 0)
    @numerator = numerator / common
    @denominator = denominator / common
  end

  def +(other) = combine(:+, other) { |n, d| Rational.new((numerator * d) + (n * denominator), denominator * d) }
  def -(other) = self + -other
  def *(other) = combine(:*, other) { |n, d| Rational.new(numerator * n, denominator * d) }
  def /(other) = combine(:/, other) { |n, d| Rational.new(numerator * d, denominator * n) }
  def %(other) = self - (other * (self / other).floor)
  def <=>(other) = other.is_a?(Numeric) ? combine(:<=>, other) { |n, d| numerator * d <=> n * denominator } : nil
  def div(other) = (self / other).floor
  def divmod(other) = [div(other), self % other]
  def fdiv(other) = (self / other).to_f
  def integer? = false
  def nonzero? = zero? ? nil : self
  def -@ = self * -1
  def abs = negative? ? -self : self
  def zero? = numerator.zero?
  def negative? = numerator.negative?
  def positive? = numerator.positive?
  def floor(digits = 0) = scaled(digits) { |n, d| n / d }
  def ceil(digits = 0) = -(-self).floor(digits)
  def truncate(digits = 0) = negative? ? ceil(digits) : floor(digits)
  def round(digits = 0) = scaled(digits) { |n, d| (n <=> 0) * (((2 * n.abs) + d) / (2 * d)) }
  def to_i = truncate
  def to_f = numerator.fdiv(denominator)
  def to_r = self
  def to_s = "#{numerator}/#{denominator}"
  def inspect = "(#{self})"
  def hash = to_s.hash
  def coerce(other) = other.is_a?(Float) ? [other, to_f] : [other.to_r, self]
  def is_a?(kind) = kind == Numeric || super

  def **(other)
    return to_f**other.to_f unless other.is_a?(Integer)

    other.negative? ? Rational.new(denominator**-other, numerator**-other) : Rational.new(numerator**other, denominator**other)
  end

  def rationalize(margin = 0)
    return -(-self).rationalize(margin) if negative?

    margin.zero? ? self : simplest(self - margin.to_r.abs, self + margin.to_r.abs)
  end

  alias quo /
  alias modulo %
  alias magnitude abs

  private

  def simplest(low, high)
    return low.ceil.to_r if low.ceil < high

    whole = low.ceil - 1
    whole + (1.to_r / simplest(1.to_r / (high - whole), 1.to_r / (low - whole)))
  end

  def combine(operator, other)
    raise TypeError, "#{other.class} can't be coerced into Rational" unless other.is_a?(Numeric)

    other.is_a?(Float) ? to_f.send(operator, other) : yield(other.numerator, other.denominator)
  end

  def scaled(digits)
    shifted = self * (10**digits)
    whole = yield(shifted.numerator, shifted.denominator)
    digits.positive? ? Rational.new(whole, 10**digits) : whole * (10**-digits)
  end
end
