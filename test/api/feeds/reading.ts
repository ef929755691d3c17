import ICAL from 'ical.js';
import { openTestApp } from '../../support/app.ts';

function eventOf(event: ICAL.Component) {
  const value = (name: string) => event.getFirstPropertyValue(name);
  return {
    uid: value('uid'),
    sequence: value('sequence') as number,
    summary: value('summary'),
    description: value('description'),
    location: value('location'),
    status: value('status'),
    stamp: String(value('dtstamp')),
    start: String(value('dtstart')),
    end: String(value('dtend')),
    alarms: event.getAllSubcomponents('valarm').map((alarm) => {
      const trigger = alarm.getFirstProperty('trigger')!;
      return `${trigger.getParameter('related')} ${trigger.getFirstValue()}`;
    }),
  };
}

/** A site with hosts and a member, whose feeds are read by a parser that shares no code with their writer. */
export async function openFeeds() {
  const site = await openTestApp();
  await site.hosts(4);
  const ada = await site.person('ada', { vision: 'member' });
  const calendarAt = async (url?: string) =>
    new ICAL.Component(ICAL.parse(await (await site.app.request(url!)).text()));
  const eventsAt = async (url?: string) => (await calendarAt(url)).getAllSubcomponents('vevent').map(eventOf);
  const namesAt = async (url?: string) => (await eventsAt(url)).map(({ summary }) => summary);
  const statusAt = async (url?: string) => (await site.app.request(url!)).status;
  return { ...site, ada, calendarAt, eventsAt, namesAt, statusAt };
}
