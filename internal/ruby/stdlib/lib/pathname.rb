class Pathname
  include Comparable

  def initialize(path)
    raise TypeError, "no implicit conversion of #{path.class} into String" unless path.is_a?(String) || path.is_a?(Pathname)

    @path = path.to_s.dup
  end

  def to_s = @path.dup
  def inspect = "#<Pathname:#{@path}>"
  def <=>(other) = other.is_a?(Pathname) ? @path <=> other.to_s : nil
  def absolute? = @path.start_with?('/')
  def relative? = !absolute?
  def root? = @path.match?(%r{\A/+\z})
  def dirname = Pathname.new(File.dirname(@path))
  def basename(*suffix) = Pathname.new(File.basename(@path, *suffix))
  def extname = File.extname(@path)
  def expand_path(base = nil) = Pathname.new(File.expand_path(@path, base))
  def cleanpath = Pathname.new(File.expand_path(@path))
  def parent = self + '..'
  def join(*parts) = parts.reduce(self, :+)
  def each_filename(&block) = @path.split('/').reject(&:empty?).each(&block)
  def exist? = File.exist?(@path)
  def file? = File.file?(@path)
  def directory? = File.directory?(@path)
  def readable? = File.readable?(@path)
  def read(**options) = File.read(@path, **options)
  def binread = File.binread(@path)
  def readlines(**options) = File.readlines(@path, **options)
  def each_line(&block) = readlines.each(&block)
  def children = Dir.children(@path).map { |name| self + name }
  def glob(pattern) = Dir.glob(File.join(@path, pattern)).map { |name| Pathname.new(name) }
  def split = [dirname, basename]
  def sub(...) = Pathname.new(@path.sub(...))
  def sub_ext(extension) = Pathname.new(@path.delete_suffix(extname) + extension)
  def hash = @path.hash
  def ascend(&block) = lineage.each(&block)
  def descend(&block) = lineage.reverse.each(&block)

  def +(other)
    other = other.to_s
    return Pathname.new(other) if other.start_with?('/')

    base = @path
    steps = other.split('/').drop_while do |step|
      next true if step == '.'
      next false unless step == '..' && !%w[. ..].include?(File.basename(base))

      base = File.dirname(base)
    end
    return Pathname.new(base) if steps.empty?

    rest = steps.join('/') + (other.end_with?('/') ? '/' : '')
    Pathname.new(base == '.' ? rest : File.join(base, rest))
  end

  def relative_path_from(base)
    own, other = [self, Pathname.new(base)].map { |path| path.cleanpath.each_filename.to_a - ['.'] }
    shared = own.zip(other).take_while { |a, b| a == b }.size
    steps = (['..'] * (other.size - shared)) + own.drop(shared)
    Pathname.new(steps.empty? ? '.' : steps.join('/'))
  end

  alias / +
  alias to_path to_s

  private

  def lineage
    paths = [self]
    paths << paths.last.dirname until paths.last.root? || !paths.last.to_s.chomp('/').include?('/')
    paths
  end
end
