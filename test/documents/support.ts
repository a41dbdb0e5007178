const outputs = [
  { name: 'stdout', output_type: 'stream', text: ['é\n'] },
  { data: { 'image/png': 'AAAA', 'text/plain': ['<Figure>'] }, metadata: {}, output_type: 'display_data' },
  { ename: 'ValueError', evalue: 'no', output_type: 'error', traceback: ['\x1b[31mValueError\x1b[0m: no'] },
]
const cells = [
  { cell_type: 'markdown', id: 'a', metadata: {}, source: ['# Title'] },
  {
    cell_type: 'code',
    execution_count: 3,
    id: 'b',
    metadata: { scale: 1 },
    outputs,
    source: ['x = "é"\n', 'print(x)'],
  },
]
const metadata = { kernelspec: { display_name: 'Python', name: 'python3' } }

/** As Jupyter saves one. Parsing and printing it would turn its 1.0 into 1. */
export const NOTEBOOK = `${JSON.stringify({ cells, metadata, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`.replace(
  '"scale": 1',
  '"scale": 1.0',
)
