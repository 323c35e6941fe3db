// Serves a scripted agent on loopback, and runs promptfoo against it.
// usage: node agent.mjs PROMPTFOO ARGS...
// script.json lists {when, reply}; the first whose "when" is in the last message answers.
import {spawn} from 'node:child_process';
import {appendFileSync, readFileSync} from 'node:fs';
import {createServer} from 'node:http';
import {json} from 'node:stream/consumers';

const script = JSON.parse(readFileSync('script.json', 'utf8'));
const server = createServer(async (request, response) => {
  const {messages} = await json(request);
  appendFileSync('requests.jsonl', JSON.stringify(messages) + '\n');
  const {reply} = script.find(line => messages.at(-1).content.includes(line.when));
  const calls = reply.tool_calls?.map(({name}) => ({id: 'c', type: 'function', function: {name, arguments: '{}'}}));
  const completion = {choices: [{message: {role: 'assistant', content: reply.content, tool_calls: calls}, finish_reason: 'stop'}]};
  response.writeHead(200, {'Content-Type': 'application/json'});
  response.end(JSON.stringify(request.url.endsWith('/completions') ? completion : reply));
}).listen(0, '127.0.0.1', () => {
  const url = `http://127.0.0.1:${server.address().port}`;
  const env = {...process.env, AGENT_URL: url, OPENAI_BASE_URL: url, OPENAI_API_KEY: 'placeholder'};
  for (const name of ['TELEMETRY', 'UPDATE', 'SHARING', 'REMOTE_GENERATION', 'REDTEAM_REMOTE_GENERATION']) env['PROMPTFOO_DISABLE_' + name] = '1';
  // promptfoo exits with 100 when a test fails, which several of these must.
  spawn(process.argv[2], process.argv.slice(3), {env, stdio: 'inherit'}).on('exit', code => process.exit(code === 100 ? 0 : code));
});
