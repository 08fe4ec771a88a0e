import MarkdownIt from 'markdown-it';

/** HTML in a reply is text. Only addresses with a scheme become links, since `main.py` is a domain name too. */
export const parser = new MarkdownIt({ html: false, linkify: true, breaks: true });
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
