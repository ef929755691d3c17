/**
 * The objects are the project vision's, made by `maker`, one of its members, on providers of `driver`.
 * `invitee` holds only an invite, `program` is a member's token, and `foreigner` leads another project.
 */
export const CALLERS = [
  'nobody',
  'invitee',
  'reader',
  'member',
  'maker',
  'lead',
  'program',
  'foreigner',
  'driver',
  'otherDriver',
  'admin',
] as const;

/** What each caller gets, in that order. `ok` is any status below 400. */
// biome-ignore format: the columns line up
export const RULES = {
  //                  nob inv rea mem mak lea pro for dri oth adm
  anyone:            ' ok  ok  ok  ok  ok  ok  ok  ok  ok  ok  ok',
  needsIssuer:       '404 404 404 404 404 404 404 404 404 404 404',
  needsMail:       '404 404 404 404 404 404 404 404 404 404 404',
  noSuchFile:        '404 404 404 404 404 404 404 404 404 404 404',
  ownPage:           '403 403 403 403 403 403 403 403 403 403 403',
  linkHolder:        '401 401 401 401 401 401 401 401 401 401 401',
  anyToken:          '401 401  ok  ok  ok  ok  ok  ok  ok  ok  ok',
  anyProject:        '401 401  ok  ok  ok  ok  ok  ok 403 403  ok',
  projectAsks:       '401 401  ok  ok  ok  ok  ok 403 403 403  ok',
  projectReads:      '401 401  ok  ok  ok  ok  ok 404 403 403  ok',
  anyMemberMakes:    '401 401 403  ok  ok  ok  ok  ok 403 403  ok',
  membersMake:       '401 401 403  ok  ok  ok  ok 403 403 403  ok',
  makerOrLead:       '401 401 403 403  ok  ok 403 404 403 403  ok',
  leadDecides:       '401 401 403 403 403  ok 403 404 403 403  ok',
  leadMakes:         '401 401 403 403 403  ok 403 403 403 403  ok',
  leadSees:          '401 401 404 404 404  ok 404 404 403 403  ok',
  secretHolder:      '401 401 404 404 404 400 404 404 403 403 400',
  selfChanges:       '401 401 403 403  ok 403 403 403 403 403  ok',
  selfSees:          '401 401 404 404  ok 404 404 404 403 403  ok',
  senderDeletes:     '401 401 404 404  ok 404 404 404 403 403 404',
  senderReads:       '401 401 404 404  ok 404 404 404 404 404 404',
  allButOtherDriver: '401 401  ok  ok  ok  ok  ok  ok  ok 404  ok',
  itsDriver:         '401 401 403 403 403 403 403 403  ok 403  ok',
  administrator:     '401 401 403 403 403 403 403 403 403 403  ok',
  invitee:           '401  ok 401 401 401 401 401 401 401 401 401',
};
