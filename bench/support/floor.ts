// The least that a durable booking could cost: a bare route with one INSERT, and no auth, checks or log.
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import postgres from 'postgres';

const sql = postgres(process.env.DATABASE_URL!);
await sql`create table bookings (id bigserial primary key, body text not null)`;

const app = new Hono().post('/', async (context) => {
  const [row] = await sql`insert into bookings (body) values (${await context.req.text()}) returning id`;
  return context.json(row, 201);
});

serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => {
  console.log(JSON.stringify({ message: 'Listening', url: `http://127.0.0.1:${port}` }));
});
