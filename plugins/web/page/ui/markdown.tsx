import { decodeHTMLStrict } from 'entities/decode'
import { Marked, type MarkedToken, type Token, type Tokens } from 'marked'
import cjkFriendly from 'marked-cjk-friendly'
import { type ComponentChild, h } from 'preact'
import { useMemo } from 'preact/hooks'
import { CodeBlock } from './code.tsx'
import { scrollsByKey } from './overflow.tsx'

const MOST_PARSED = 200_000
const SAFE_LINK = /^(https?:\/\/|mailto:)/i

const marked = new Marked({ gfm: true, breaks: true }, cjkFriendly())

/** HTML shows as the text that it is, and an image as a link. */
export function Markdown({ text }: { text: string }): ComponentChild {
  const content = useMemo(() => parse(text) ?? <p class="plain">{text}</p>, [text])
  return <div class="markdown">{content}</div>
}

function parse(text: string): ComponentChild[] | undefined {
  try {
    return text.length <= MOST_PARSED ? drawAll(withRankedHeadings(marked.lexer(text))) : undefined
  } catch {
    // Nesting deep enough overflows the stack.
    return undefined
  }
}

/** An answer may begin at any depth, but the page's outline must skip none. */
function withRankedHeadings(tokens: Token[]): Token[] {
  const depths = [...new Set(tokens.flatMap(token => (token.type === 'heading' ? token.depth : [])))].sort()
  return tokens.map(token => (token.type === 'heading' ? { ...token, depth: depths.indexOf(token.depth) + 1 } : token))
}

function drawAll(tokens: Token[]): ComponentChild[] {
  return tokens.map(token => draw(token as MarkedToken))
}

function draw(token: MarkedToken): ComponentChild {
  switch (token.type) {
    case 'space':
    case 'def':
      return null
    case 'br':
    case 'hr':
      return h(token.type, null)
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, drawAll(token.tokens))
    case 'paragraph':
      return <p>{drawAll(token.tokens)}</p>
    case 'heading':
      return h(`h${Math.min(token.depth + 1, 6)}`, null, drawAll(token.tokens))
    case 'code':
      return <CodeBlock text={token.text} language={token.lang?.split(/\s/)[0]} />
    case 'codespan':
      return <code>{token.text}</code>
    case 'list':
      return h(token.ordered ? 'ol' : 'ul', token.ordered ? { start: token.start } : null, drawAll(token.items))
    case 'list_item':
      return <li>{drawAll(token.tokens)}</li>
    case 'checkbox':
      return <input type="checkbox" aria-label="Done" checked={token.checked} disabled />
    case 'table':
      return table(token)
    case 'link':
      return link(decodeHTMLStrict(token.href), drawAll(token.tokens))
    case 'image':
      return link(decodeHTMLStrict(token.href), `[image: ${decodeHTMLStrict(token.text || token.href)}]`)
    case 'text':
      return token.tokens ? drawAll(token.tokens) : decodeHTMLStrict(token.raw)
    case 'escape':
      return token.text
    case 'html':
      return token.block ? <p class="plain">{token.raw.trimEnd()}</p> : token.raw
  }
}

function link(href: string, content: ComponentChild): ComponentChild {
  if (!SAFE_LINK.test(href)) return <span title={href}>{content}</span>
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {content}
    </a>
  )
}

function table({ header, rows }: Tokens.Table): ComponentChild {
  const row = (cells: Tokens.TableCell[]): ComponentChild => (
    <tr>{cells.map(cell => h(cell.header ? 'th' : 'td', { class: cell.align }, drawAll(cell.tokens)))}</tr>
  )
  return (
    <div class="table" ref={scrollsByKey}>
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  )
}
