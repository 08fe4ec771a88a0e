const LINE_FEED = 0x0a;

/** A line's text, or its length in bytes when it was over the limit. */
export type Line = string | number;

/** Splits a byte stream into lines, never holding more than one line of the allowed length. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private length = 0;

  constructor(private readonly maxBytes: number) {}

  push(chunk: Buffer): Line[] {
    const lines: Line[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(LINE_FEED, start)) !== -1; start = end + 1) {
      if (this.length === 0 && end - start <= this.maxBytes) {
        lines.push(chunk.toString('utf8', start, end));
      } else {
        this.hold(chunk.subarray(start, end));
        lines.push(this.take());
      }
    }
    if (start < chunk.length) this.hold(chunk.subarray(start));
    return lines;
  }

  /** The last line, if the stream ended without a line feed. */
  end(): Line[] {
    return this.length > 0 ? [this.take()] : [];
  }

  private hold(part: Buffer): void {
    this.length += part.length;
    if (this.length <= this.maxBytes) this.parts.push(part);
    else this.parts = [];
  }

  private take(): Line {
    const line = this.length <= this.maxBytes ? Buffer.concat(this.parts).toString() : this.length;
    this.parts = [];
    this.length = 0;
    return line;
  }
}
