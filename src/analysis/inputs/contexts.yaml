# The 23 string and 6 number contexts of the C3 paper. docs/inputs.md explains the keys.
# Seeds go into tests. Patterns, words and entities judge them, and never look at the seeds.

# Cyberspace
- name: EMAIL
  description: an e-mail address
  seeds: [simon@example.org, maria.lopez@example.com, support@example.net, anna@example.com]
  names: email, e mail, mail, email address, mail address, email addr, mailbox, reply to, mailto, cc, bcc, return path, from address, to address
  uses: InternetAddress
  pattern: '[\w.+-]+@[\w-]+(\.[\w-]+)*\.[A-Za-z]{2,}'
- name: FILE
  description: the name of a file
  seeds: [report.txt, photo.png, settings.xml, invoice.pdf]
  names: file, filename, file name, fname, basename
  owners: file, attachment
  pattern: '([\w -]*[/\\])*[\w -]{2,}(\.\w+)*\.(?i:txt|csv|xml|json|ya?ml|html?|css|js|java|class|jar|zip|gz|tar|pdf|docx?|xlsx?|png|jpe?g|gif|svg|mp[34]|wav|log|md|properties|conf|cfg|ini|dat|bin|tmp|sql|pem|key|ics|vcf)'
- name: PATH
  description: a path in a file system or on a server
  seeds: [/home/anna/documents, /var/log/shop, docs/guide, /images/logo.png]
  names: path, pathname, path name, filepath, dir, directory, folder, dirname, dir name, directory name, folder name, basedir, file location, resource location, resource name, home directory, working dir, workdir, mount point, classpath, class path, cwd, path prefix
  uses: File, FileInputStream, FileOutputStream, FileReader, FileWriter, RandomAccessFile, Paths.get, getResource, getResourceAsStream
  pattern: '([A-Za-z]:[/\\]|~?/|\.{1,2}/)([\w.-]*[a-z]{3}[\w .-]*[/\\]?)+|([\w.-]*[a-z]{3}[\w.-]*[/\\])+([\w.-]*[a-z]{3}[\w.-]*)?'
- name: PROGRAM
  description: the name of a program, or a command line
  seeds: [Firefox, git, backup.sh, Thunderbird]
  names: program, program name, executable, command line, cmdline, application name, app name, software, browser, user agent
  uses: exec, ProcessBuilder
  pattern: '[\w-]{2,}\.(exe|sh|bat|app|py)|(?i:mozilla|firefox|chrome|safari|thunderbird|outlook|word|excel|git|java|maven|mvn|gradle|python|node|bash|sh|ls|cat|echo|grep|curl|wget|ssh|vim|emacs|ffmpeg|notepad|eclipse)([ /].*)?'
- name: WEBSITE
  description: a web site or a domain
  seeds: [www.example.com, example.org, www.example.net]
  names: website, web site, homepage, home page, site, blog, domain, domain name
  pattern: '(https?://)?([a-z0-9-]{2,}\.)+(com|org|net|edu|gov|info|io|dev|co|uk|de|fr|jp|cn)(/\S*)?'
- name: URL
  description: a URL or URI
  seeds: ["https://www.example.com/index.html", "https://example.org/news/42", "http://example.net/images/logo.png"]
  names: url, uri, href, link, permalink, endpoint, urn, webhook, callback, redirect, referer, referrer, xmlns
  uses: URL, URI, URI.create, Uris.create
  pattern: '[a-z][a-z0-9+]+://[\w.:@-]*[\w](/\S*)?|(file|mailto|urn):\S{3,}'
- name: NETADDR
  description: a host name, an IP address or a hardware address
  seeds: [192.0.2.10, mail.example.com, localhost, 198.51.100.7]
  names: host, hostname, host name, ip, ip address, ip addr, ipv4, ipv6, ipv4 address, ipv6 address, inet address, inet4 address, inet6 address, host address, server, server name, server address, bind address, remote address, remote addr, local address, mac address, netmask, subnet, gateway, workstation, proxy, nameserver, name server, dns, fqdn, cidr
  uses: InetAddress.getByName, InetSocketAddress, Socket
  pattern: '(\d{1,3}(\.\d{1,3}){3}(/\d+)?|localhost|([a-z0-9-]{2,}\.)+(com|org|net|edu|gov|io|local|test))(:\d+)?|([0-9a-fA-F]{2}[:-]){5}[0-9a-fA-F]{2}|[0-9a-fA-F]{0,4}(:[0-9a-fA-F]{0,4}){1,6}:[0-9a-fA-F]{1,4}'

# Geo-Abstract
- name: CITY
  description: a city or town
  seeds: [London, Chicago, Berlin, Tokyo]
  names: city, city name, town, locality, hometown, municipality
  owners: city
  entities: CITY, LOC
  words: &cities amsterdam, athens, atlanta, austin, bangkok, barcelona, beijing, berlin, boston, brussels, cairo, chicago, dallas, delhi, denver, dublin, hong kong, houston, istanbul, lagos, lisbon, london, los angeles, madrid, melbourne, mexico city, miami, milan, montreal, moscow, mumbai, munich, nairobi, new york, oslo, paris, prague, rome, san francisco, san jose, seattle, seoul, shanghai, singapore, springfield, stockholm, sydney, tokyo, toronto, vancouver, vienna, warsaw, washington, zurich
- name: ORGANIZATION
  description: a company, school or other organisation
  seeds: [Acme Corporation, Oxford University, Red Cross, Siemens]
  names: company, company name, organization, organisation, organization name, org, org name, business name, legal name, bank name, employer, institution, publisher, manufacturer, vendor, carrier, school, university, merchant name, brand
  owners: organization, company, business
  entities: ORGANIZATION, ORG
  pattern: '([A-Z][\w&.-]+,? )+(Inc|Ltd|LLC|GmbH|Corp|Corporation|Company|Co|Bank|University|Institute|Foundation|Group)\.?'
  words: acme, adobe, amazon, apache, apple, boeing, facebook, github, google, harvard, ibm, intel, microsoft, mit, mozilla, nasa, netflix, oracle, paypal, red cross, samsung, siemens, sony, stanford, toyota, twitter, unicef, walmart
- name: COUNTRY
  description: a country, by its name or code
  seeds: [Germany, Canada, Japan, France]
  names: country, country name, country code, country code alpha2, country code alpha3, nation, country of issuance
  owners: country
  entities: COUNTRY, LOC
  pattern: 'US|USA|UK|GB|GBR|DE|DEU|FR|FRA|CA|CAN|AU|AUS|JP|JPN|CN|CHN|IN|IND|BR|BRA|ES|IT|NL|MX|CH'
  words: argentina, australia, austria, belgium, brazil, canada, china, denmark, egypt, england, finland, france, germany, greece, india, indonesia, ireland, israel, italy, japan, kenya, korea, mexico, netherlands, new zealand, nigeria, norway, poland, portugal, russia, singapore, south africa, spain, sweden, switzerland, turkey, ukraine, united kingdom, united states
- name: GPE
  description: a state, province or other political region
  seeds: [California, Ontario, Texas, Bavaria]
  names: province, region, county, state province, state or province, territory, administrative area, district
  entities: STATE_OR_PROVINCE, COUNTRY, CITY, LOCATION, LOC
  pattern: 'UN|EU|CA|NY|TX|FL|IL|WA|MA|ON|QC|BC|NSW'
  words: alaska, alberta, arizona, bavaria, california, catalonia, colorado, florida, georgia, hawaii, illinois, massachusetts, michigan, nevada, new york, ohio, ontario, oregon, quebec, queensland, scotland, texas, victoria, virginia, wales, washington
- name: FAC
  description: a building, airport, road or bridge
  seeds: [Heathrow Airport, Brooklyn Bridge, Wembley Stadium]
  names: building, airport, venue, facility, station name, highway
  entities: LOCATION, ORGANIZATION, LOC
  pattern: '([A-Z][a-z]+ )+(Airport|Bridge|Stadium|Station|Tower|Hall|Hotel|Museum|Hospital)|(Route|Highway) \d+'
- name: LOCATION
  description: any other place, such as a street address
  seeds: [Baker Street, Central Park, Fifth Avenue, Lake Geneva]
  names: location, location name, lat long, lat lng, latlng, coordinates, geo, place, place name, street, street name, street address, extended address, address line, address line1, address line2, address1, address2, street1, street2, postal address, home address, formatted address, billing address, shipping address
  owners: place, location
  entities: LOCATION, CITY, COUNTRY, STATE_OR_PROVINCE, LOC
  pattern: '(\d+\w? )?([A-Z][a-z]*\.? )+(Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard|Blvd|Square|Park|Way)\.?(,.*)?|(Lake|Mount|River) [A-Z][a-z]+'
  words: *cities

# Temporal
- name: DATE
  description: a date, with or without its time of day
  seeds: ["2024-03-15", "2023-11-02", "2021-07-30"]
  names: date, datetime, date time, birthday, birthdate, dob, date of birth, timestamp, year, month, created at, updated at, last modified, expires, expiry, since, until, expiration, deadline, day, dates
  uses: LocalDate.parse, parseDate, parseDateTime
  entities: DATE
  pattern: '(19|20)\d\d([-/]?[01]\d([-/]?[0-3]\d([T ][\d:.]+\S*)?)?)?|[0-3]?\d[/.][0-3]?\d[/.]\d{2,4}|(?i:((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d\d? )?(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(tember)?|oct(ober)?|nov(ember)?|dec(ember)?)( [\d ,:+A-Z-]+)?|today|tomorrow|yesterday)'
- name: DURATION
  description: a length of time
  seeds: [15 minutes, 2 hours, 30 days]
  names: duration, timeout, period, delay, ttl, interval
  uses: Duration.parse
  entities: DURATION
  pattern: '(?i)(\d+|an?|one|two|three|five|ten) ?(ms|min|(milli)?seconds?|minutes?|hours?|days?|weeks?|months?|years?)|P(\d+[YMWD])+(T(\d+[HMS])+)?|PT(\d+[HMS])+'
- name: TIMESET
  description: a time that recurs
  seeds: [every Monday, daily, every month]
  names: frequency, recurrence, schedule, cron, cron expression, update period
  entities: SET
  pattern: '(?i)(every|each) (\w+ )?(second|minute|hour|\w*day|week|month|year|morning|night)s?|hourly|daily|weekly|monthly|yearly|annually|([\d*/,?-]+ ){4,5}[\d*/,?-]+'
- name: TIME
  description: a time of day, a time zone, or any other point in time
  seeds: ["14:30", "09:15", "18:45"]
  names: time, hour, time zone, timezone, timezone id, time zone id, tz, tzid
  uses: LocalTime.parse, TimeZone.getTimeZone
  entities: TIME
  pattern: '[0-2]?\d:[0-5]\d(:[0-5]\d)?( ?(?i:[ap]m))?|(?i:\d\d? ?[ap]m|noon|midnight)|(19|20)\d\d-\d\d-\d\d[T ]\d\d:\d\d\S*|(UTC|GMT)([+-][\d:]+)?|[A-Z][a-z]+/[A-Z][A-Za-z_]+'

# Number
- name: PERCENT
  description: a percentage, written as text
  seeds: [20%, 75%, 5%]
  names: percent, percentage, pct
  entities: PERCENT
  pattern: '\d+([.,]\d+)? ?(%|percent)'
- name: ORDINAL
  description: a position in an order, written as text
  seeds: [first, third, 2nd]
  names: ordinal, rank, ranking
  entities: ORDINAL
  pattern: '(?i)\d+(st|nd|rd|th)|first|second|third|(four|fif|six|seven|eigh|nin|ten)th'
- name: CARDINAL
  description: a quantity, written as text
  seeds: ["12", "250", "3"]
  names: count, quantity, qty, width, height, size, length, age, port, max results, limit, page, per page
  uses: parseInt, parseLong, parseDouble, parseFloat, Integer.valueOf, Long.valueOf, BigInteger
  entities: NUMBER
  pattern: '(?i)-?\d{1,3}(,\d{3})+|-?\d{1,9}(\.\d+)?|zero|one|two|three|four|five|six|seven|eight|nine|ten|twenty|(one )?(hundred|thousand)'

# Personal Identifier
- name: PERSON
  description: a person's name, or a user name
  seeds: [Simon, Maria Lopez, David Miller, Anna]
  names: user, username, user name, login, login name, first name, firstname, last name, lastname, middle name, given name, family name, surname, nickname, nick name, skype, twitter, screen name, real name, person, person name, author, author name, creator, owner, owner name, assignee, contact name, customer name, cardholder name, holder name, recipient name, sender name, editor, contributor, artist, personal, created by, updated by, modified by, nick, account name, principal, manager, organizer, attendee, committer, reporter, composer, signer, nicks, usernames
  owners: user, person, author, customer, contact, contributor, developer, employee, member, patient, student, committer, passenger, attendee, payer, buyer, sender, recipient, principal, account holder, organizer, participant
  entities: PERSON, PER
  pattern: '(?i)(test|admin|guest|demo)[_.-]?(user|name|username)?\d?|user(name)?\d?'
  words: adam, alan, alex, alice, amy, andrew, ann, anna, anne, ben, bill, bob, brian, carlos, carol, charles, charlie, chris, dan, daniel, dave, david, doe, edward, elizabeth, emily, emma, enrico, eric, eve, frank, fred, george, grace, hans, harry, helen, jack, james, jane, jennifer, jim, joe, john, johnson, jones, joseph, julia, kate, kevin, laura, lee, linda, lisa, lucy, maria, mark, martin, mary, michael, mike, miller, mohammed, nancy, olivia, paul, peter, richard, robert, sam, sara, sarah, simon, smith, sophie, steve, susan, thomas, tim, tom, wang, wei, william
- name: NORP
  description: a nationality, or a religious or political group
  seeds: [American, Swedish, Buddhist]
  names: nationality, religion, ethnicity, citizenship, political
  entities: NATIONALITY, RELIGION, IDEOLOGY, MISC
  words: american, australian, brazilian, british, buddhist, canadian, catholic, chinese, christian, democrat, dutch, english, french, german, hindu, indian, irish, italian, japanese, jewish, korean, mexican, muslim, republican, russian, spanish, swedish

# Finance
- name: MONEY
  description: an amount of money, written as text
  seeds: [$19.99, 25 euros, $250]
  names: price, amount, cost, fee, salary, balance, tax, subtotal, total, money, discount, budget, currency amount
  entities: MONEY
  pattern: '[$€£¥] ?\d[\d,]*(\.\d\d)?|\d[\d,]*\.\d\d|\d[\d,.]* ?(?i:usd|eur|gbp|dollars?|euros?|pounds?|cents?)'

# Base Formats
- name: BINARY
  type: number
  description: a set of bits
  seeds: ["0b100"]
  names: mask, bitmask, flags, flag, bit field, bit pattern, options, modifiers, bits set, features
  pattern: '0[bB][01_]+[lL]?'
- name: HEXADECIMAL
  type: number
  description: a colour, a code point, a checksum or a raw byte
  seeds: ["0xfe"]
  names: rgb, argb, rgba, color, colour, code point, codepoint, unicode, crc, checksum, hash, magic, opcode, hex, octet, marker, crc32, crc16, header byte
  uses: toHexString
  pattern: '0[xX][0-9a-fA-F_]+[lL]?'
- name: OCTAL
  type: number
  description: a file's permissions
  seeds: ["0644"]
  names: permissions, perms, umask, file mode, unix mode, octal
  uses: toOctalString, chmod
  pattern: '0[0-7_]+[lL]?'

# Other Formats
- name: FIXEDLENGTH
  type: number
  description: a number with a fixed count of digits, such as that of a card or a telephone
  seeds: [1111_2222_3333_4444L]
  names: card number, credit card, phone, phone number, zip, zip code, postcode, postal code, ssn, isbn, pin, account number
- name: LONGNUMBER
  type: number
  description: a number that may have many digits, such as a database key, a time stamp or a count of bytes
  seeds: [1_700_000_000L]
  only: long
  names: id, uid, key, cursor, serial, timestamp, time, date, millis, milliseconds, ms, micros, nanos, since, expires, size, length, len, bytes, byte count, offset, position, pos, seed, number, timeout, delay, interval, duration, lifetime, ttl
  uses: Date, setTimeInMillis, ofEpochMilli
- name: SCIENTIFIC
  type: number
  description: a very small or very large real number
  seeds: [1.2e-9]
  only: double, float
  names: epsilon, eps, tolerance, tol, accuracy, precision
