// Usage: node nostr_peer.mjs RELAY read|write [TEMPLATES]. It prints JSON.
import { finalizeEvent, generateSecretKey, getPublicKey, verifyEvent } from 'nostr-tools/pure'
import { npubEncode } from 'nostr-tools/nip19'
import { Relay, useWebSocketImplementation } from 'nostr-tools/relay'
import WebSocket from 'ws'

useWebSocketImplementation(WebSocket)
const [address, action, templates] = process.argv.slice(2)
const relay = await Relay.connect(address)

if (action === 'write') {
  const key = generateSecretKey()
  const ids = []
  for (const template of JSON.parse(templates)) {
    const event = finalizeEvent(template, key)
    await relay.publish(event)
    ids.push(event.id)
  }
  console.log(JSON.stringify({ author: getPublicKey(key), npub: npubEncode(getPublicKey(key)), ids }))
} else {
  const events = []
  await new Promise(oneose => relay.subscribe([{ kinds: [40200, 40201] }], { onevent: event => events.push(event), oneose, eoseTimeout: 60000 }))
  // A copy drops the mark of an earlier check.
  console.log(JSON.stringify(events.map(event => ({ ...event, verified: verifyEvent(JSON.parse(JSON.stringify(event))) }))))
}
relay.close()
