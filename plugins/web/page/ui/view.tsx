import type { ComponentChild } from 'preact'
import type { View, ViewBlock } from '../../../../lib/view.ts'
import { Diff } from './diff.tsx'
import { scrollsByKey } from './overflow.tsx'

/** A plugin's view. */
export function PluginView({ view }: { view: View }): ComponentChild {
  return (
    <div class="view markdown" ref={scrollsByKey}>
      {view.map(draw)}
    </div>
  )
}

function draw(block: ViewBlock): ComponentChild {
  switch (block.type) {
    case 'text':
      return <p class="plain">{block.text}</p>
    case 'diff':
      return <Diff text={block.diff} limit={400} />
    case 'links':
      return <ul>{block.links.map(drawLink)}</ul>
    case 'table':
      return (
        <div class="table" ref={scrollsByKey}>
          <table>
            <thead>
              <tr>
                {block.columns.map(title => (
                  <th>{title}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {block.rows.map(row => (
                <tr>
                  {row.map(cell => (
                    <td>{cell}</td>
                  ))}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )
  }
}

function drawLink({ url, label }: { url: string; label?: string }): ComponentChild {
  return (
    <li>
      <a href={/^https?:/.test(url) ? url : undefined} title={url} target="_blank" rel="noreferrer">
        {label || url}
      </a>
    </li>
  )
}
