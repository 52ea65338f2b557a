# Model-written worked examples. The questions are invented; they teach methods and hold no answers.

# Dated pages
- id: wiki-as-of
  question: How many lighthouses did the English Wikipedia article on a coastal county list at the end of 2018?
  method: Call wikipedia with as_of set to the last day of the period and check the revision it names. Read the list's section, then count its rows in code, leaving out headings and totals. Today's article is no guide to an old one.
- id: wiki-first-mention
  question: On what date was a mention of the footbridge first added to the Wikipedia page about the town?
  method: List the revisions with history. In python, bisect over their dates with wikipedia(as_of=...) until one revision has the words and the one before lacks them. Text can be removed and restored, so test a few earlier revisions too.
- id: wiki-edit-count
  question: How many edits were made to a Wikipedia article from its creation until March 2015, and by which user most often?
  method: Use history over exactly that date range and take its count, paging to the end if you need the users. Decide whether the last month is included. Times are in UTC. Tally users in code.
- id: wiki-old-template
  question: Which teams did the navigation box at the foot of the league's Wikipedia article name in 2012?
  method: An old revision is shown with today's templates. Find the navbox's template name and read the Template page itself as of the date, or read an archive capture of the article at web.archive.org/web/YEAR/ADDRESS.
- id: wiki-project-page
  question: Which editor reviewed the article when it was nominated for good article status on Wikipedia?
  method: Reviews and nominations live on talk and project pages, not in the article. Open the article's Talk page and follow its milestone links, or search with scope wikipedia. Tell the nominator, the reviewer and the closer apart by their signatures.
- id: archive-price
  question: What did a season ticket cost on the ferry company's website in June 2016?
  method: Find the page's address, then read it with as_of. Check the date of the capture you were given. If there is none, read the home page as of that date and follow its links, since addresses change.
- id: archive-difference
  question: Which staff member appeared on the museum's team page in 2017 but had been removed from it a year later?
  method: Read both archive captures with as_of and confirm they are two different captures. Extract the names from each in code and take the set difference. Check that a changed spelling is not the only difference.
- id: office-at-date
  question: Who was the mayor of the city on the day its tram line opened?
  method: First fix the event's exact date from a primary source. Then find the list of office holders with their full start and end dates. Watch for acting holders and for a handover within that year.
- id: old-country-name
  question: In which country was the composer born, by the name that it had at the time?
  method: Get the birthplace and the birth date, then look up which state held that place on that date. Infoboxes may give either the historical or the modern country, so confirm from the place's own history.
- id: release-notes
  question: In which version of the software library was the option deprecated, according to its changelog?
  method: Open the project's own changelog or release notes and use find on the option's name. Read every hit, because added, deprecated and removed are different entries. Give the version as it is written there.
- id: issue-tracker
  question: When was the oldest closed bug report with a given label opened in a public code repository?
  method: Use the tracker's own filters or its JSON API through read, sorted by creation date. Confirm the label's exact name. Opened, labelled and closed are separate dates; the timeline has each.

# Papers and reports
- id: paper-figure-in-methods
  question: According to a 2019 journal paper on peat cores, at what temperature were the samples dried?
  method: Find the paper with scope scholar and confirm authors and year. Open the full PDF, since the abstract will not have it, and use find on likely words or units. Read the sentence around each hit. Try the supplement if the methods are silent.
- id: author-earliest
  question: What is the title of the earliest publication by the last author of a given study?
  method: Get the full author list from the paper. Find that person's own publication list or scholar records, and rule out namesakes by affiliation and field. Sort by date and check for early work under another spelling.
- id: arxiv-versions
  question: How many authors did the first version of an arXiv preprint have, compared with the latest?
  method: Find the identifier with scope arxiv. The abstract page lists each version's date; open v1 and the latest by adding the version to the address. Count from each version itself.
- id: arxiv-month-count
  question: How many preprints submitted to one arXiv category in a given month have a certain word in the title?
  method: Search with scope arxiv and its category and date filters, and page to the end in python. Remove duplicates by identifier. Decide whether cross-listed papers and plural forms count, then filter in code.
- id: cited-reference
  question: In which journal was the work published that a review article cites for its claim about bee foraging?
  method: Use find to reach the claim and note its citation number or name. Look that up in the reference list, then confirm the cited work with scope scholar. Expand an abbreviated journal name.
- id: paper-chart
  question: In the third figure of the report, which bar is the tallest and what is its label?
  method: Use find on the caption to get the PDF's page, then look at that page, enlarging the figure's region. Check the legend, the axis scale and the panel letter. Prefer a number printed in the text or a table to one read by eye.
- id: pdf-table-total
  question: What is the combined floor area of the warehouses in the table of the attached PDF annual report?
  method: Read every page that the table spans, with its footnotes and the unit in its heading. Copy the rows into code, drop repeated headers and subtotals, and add. Compare with any printed total.
- id: word-count-in-document
  question: On how many pages of a long government report does the word "drought" occur?
  method: Use find, which gives each hit's page and the count. Count distinct pages rather than hits. Decide about plurals, captions and the index, and whether printed page numbers or the PDF's are meant.
- id: erratum
  question: What sample size does the study report, once its published correction is taken into account?
  method: Open the publisher's page for the paper and look for an erratum or corrigendum, or search its title with those words. Read the correction itself and check that it concerns the figure asked for.
- id: quote-check
  question: Does this quotation from a book match the original text, and if not, which word differs?
  method: Open the edition that is cited and use find on a short, distinctive part of the passage. Compare the two word by word in code, since the eye corrects small changes.
- id: legal-amendment
  question: Which phrase was struck from a section of a regulation by its most recent amendment?
  method: Find the official text and its amendment notes. Get the versions just before and after the change, by the amending act or with as_of, and compare them in code. Enactment and effective dates differ.

# Tables and files
- id: sheet-filtered-sum
  question: In the attached spreadsheet of orders, what is the total revenue from the northern branches, excluding refunds?
  method: Read the sheet first to see where the header is and what the categories are. Load it in python, list the distinct values of each column you filter on, and drop totals rows. Check for numbers stored as text before adding.
- id: sheet-colours
  question: The attached workbook marks each volunteer's shifts by cell colour. How many cells are shaded orange?
  method: Data frames lose formatting, so use read, which names each fill, empty cells included. Find the legend and keep its own cells out of the count. Treat near shades separately until you know they mean the same.
- id: sheet-grid-path
  question: The spreadsheet is a floor plan in which filled cells are walls. What is the shortest route from the door to the safe?
  method: Get each cell's fill from read and rebuild the grid in code, then print it to check it. Run a breadth-first search with exactly the moves allowed. Say whether steps or cells are counted.
- id: sheet-hidden
  question: What does the attached budget workbook give as the final approved amount for the project?
  method: Read every sheet, hidden ones too, with comments and formulas. A note or a later sheet may override the visible figure. Check whether the number format scales the value, as with thousands.
- id: sheet-join
  question: Using the two attached tables of members and loans, which member borrowed the most books?
  method: Load both and join on the identifier, read as text so that leading zeros stay. Trim spaces and unify case, check for unmatched and duplicate keys, then group and count. Look for a tie.
- id: csv-messy-numbers
  question: What is the average reading in the attached CSV export from a weather station?
  method: Look at the raw lines for the separator, decimal commas and markers of missing data such as -999. Convert explicitly and count what failed to convert. Average only real readings.
- id: table-ratio
  question: Which district in the table has the highest number of clinics per ten thousand residents?
  method: Compute the ratio for every row in code, without rounding, leaving out rows that are sums of others. Check that both columns are for the same year. Apply the question's tie rule.
- id: web-table-rank
  question: Which nation won the fewest medals among those that won any at a regional games, taking the first alphabetically in a tie?
  method: Read the full results table, not a summary. Parse it in code, mind merged rank cells and footnotes on stripped medals, and sort by the count and then the name. Give the name or code in the form asked.
- id: slides-count
  question: How many slides in the attached presentation mention a kind of tree?
  method: Read all slides, including tables, charts and speaker notes, and look at those that are only pictures. List the matching slides with the word that matches, and count slides rather than mentions.
- id: document-tracked
  question: What delivery date does the attached Word contract specify after all the edits?
  method: Read the whole document with its tracked changes, comments and footnotes. Deleted text no longer holds, and a later clause or annex may override an earlier one.
- id: archive-members
  question: The attached zip holds applications and a list of requirements. How many applicants meet all of them?
  method: List the archive and read each member. Turn every requirement into an explicit test in code, with ordered levels such as degrees mapped to ranks. Print who fails which test before counting.
- id: nested-json
  question: In the attached JSON or XML export, how many records have more than two contributors?
  method: Read the start to learn the structure, then parse it in python. A field may be absent, a single object or a list, and XML names may have namespaces. Count distinct records by identifier.
- id: protein-distance
  question: How far apart are two given atoms in the attached protein structure file, in nanometres?
  method: Load the structure with Biopython as read shows, and select by model, chain, residue and atom name, or by order in the file if that is asked. Coordinates are in ångströms; convert, and round last.
- id: run-script
  question: What does the attached Python program print?
  method: Read it, then run it with python(file=...) rather than tracing it by eye. If it is slow or random, find out from the code whether the result depends on that. Copy the output exactly.

# Sites and chains of facts
- id: search-form
  question: According to the library's online catalogue, how many maps from before 1850 does it hold?
  method: A search engine cannot see behind a form. Use browse to fill in the site's own filters and check which are in force. Take the stated count, or page through to the end. Use an export if there is one.
- id: many-pages
  question: Across all the episode pages of a podcast's website, which guest appears most often?
  method: Read one page to learn its layout. Then, in a single python call, collect the links, read each page and tally. Print how many pages were fetched and which failed, and merge variant spellings.
- id: multi-hop
  question: What is the population of the home town of the architect who designed the school that a certain novelist attended?
  method: Resolve one link at a time from the innermost, and confirm each from a source before going on. Rule out namesakes by dates. For the last figure, note which year and which boundary it covers.
- id: museum-record
  question: What material is the object with a given accession number in a museum's collection made of?
  method: Search for the number in quotation marks with the museum's name, trying it with and without punctuation. Open the museum's own record and check that the number matches exactly, suffix included.
- id: official-statistic
  question: By how much did the population of the county change between two censuses, according to the statistics office?
  method: Use the named office's own tables, both from one series. Counts, estimates and revised figures differ, and boundaries change. Subtract in the order asked and keep the sign if it is wanted.
- id: blocked-page
  question: What does a news article that is now deleted or behind a block say about the harbour's reopening?
  method: Read its address with as_of for an archived copy. Otherwise search for its exact headline to find a syndicated copy or the press release behind it. Do not answer from a snippet alone.
- id: foreign-source
  question: What is the name of the founder of a small Hungarian brewery, according to local sources?
  method: Search in the local language and use that language's Wikipedia. Mind the order of family and given names. Keep the accents unless the question asks for plain letters.
- id: sports-season
  question: How many assists did the team's top scorer have in the regular season of a given year?
  method: Get the whole roster's statistics for that season from one table, find the leader there, and read across that row. Keep play-offs apart, and check seasons that span two years and players who changed teams.

# Pictures, sound and video
- id: picture-count
  question: How many red containers are visible in the attached photograph?
  method: Ask look to list the objects with their positions rather than for a number. Enlarge crowded regions and count them separately. Settle what counts when one is partly hidden.
- id: picture-numbers
  question: What is the sum of the prices on the attached scanned receipt or screenshot?
  method: Get the text with read and check doubtful digits with look on an enlarged region, as OCR confuses 1 with 7 and 0 with 8. Add in code, and compare with any printed subtotal.
- id: picture-geometry
  question: What is the area of the shaded shape in the attached diagram, given the lengths that are marked?
  method: Use look to list each edge with its label, in order around the shape. Derive the missing lengths, turn the corners into coordinates and apply the shoelace formula in code. Do not assume that it is drawn to scale.
- id: chess-position
  question: In the chess diagram attached, which move wins for White?
  method: Call chess with the image and the side to move. Check the orientation it reports and any square it doubts; if one is wrong, call it again with the corrected FEN. Give the move in the notation asked for.
- id: audio-list
  question: Which items does the speaker in the attached voice message ask you to pack for the second day?
  method: Read the whole transcript, since speakers correct themselves later. Keep only the items that meet the condition, in the speaker's words, and sort them in code if an order is asked for.
- id: audio-not-words
  question: How many different people speak in the attached recording, and which instrument plays at the end?
  method: A transcript cannot tell voices or sounds apart. Use it to find the times, then ask listen about those stretches, saying that the question is about the sound itself.
- id: video-speech
  question: In an online video of an interview, what does the guest reply when asked about her first job?
  method: Read the video's address for its captions and use find to reach the question. Take the words that follow, and check names and numbers with listen, as automatic captions mishear them.
- id: video-most-at-once
  question: What is the largest number of boats on screen at the same moment in a video?
  method: Watch the whole video coarsely to find the crowded moments, then watch each of those short time ranges closely. Count within single frames, never across them.

# Puzzles
- id: logic-grid
  question: Five neighbours each keep a different pet, and the clues below say who lives next to whom. Who keeps the tortoise?
  method: Write each clue as a test and enumerate all assignments in code. Check that exactly one survives; if none or several do, reread the clue that is worded most loosely.
- id: liars
  question: Some islanders always lie and the rest always tell the truth. Given what each one says, how many are liars?
  method: Enumerate every assignment of types in code, and keep those in which each statement's truth matches its speaker's type. Negate "at least" and "all" with care.
- id: game-probability
  question: In a dice game with the following rules, what is the probability that the second player wins?
  method: Model the states and solve exactly with fractions, by recursion or a linear system. Check the result with a quick simulation written straight from the rules.
- id: worst-case
  question: What is the smallest number of weighings or draws that guarantees success, however unlucky you are?
  method: A guarantee is about the worst case, not the average. Enumerate the hidden states and the strategies for small sizes, take the best of the worst outcomes, and give both a strategy and a reason that fewer fail.
- id: cipher
  question: This message was scrambled by shifting or rearranging its letters. What does it say?
  method: Try the simple transforms in code, such as every shift, reversal, base64 and every nth letter, and print them all. If the plain text is itself an instruction, answer that.
- id: letter-grid
  question: What is the longest word from the attached list that can be traced through this grid of letters?
  method: Copy the grid into code and check its shape. Search depth first with a prefix set, following the stated rules on diagonals and reuse, and apply the tie rule.
- id: made-up-rules
  question: Using the grammar of the invented language described here, how would you say this sentence?
  method: List the rules and apply only those, not English habits. Decide each word's role under the given verb, pick its form, and order the words last. Translate the result back as a check.
- id: check-digit
  question: One digit of this account number is smudged. Which digit makes its checksum valid?
  method: Implement the checksum exactly as stated and test it on a number known to be valid. Try every candidate in code, keeping the number as text, and report all that pass.
- id: scheduling
  question: What is the fewest vans needed to cover all of these deliveries, given their times and ranges?
  method: State the constraints, including whether ends that touch overlap. Solve by exhaustive search or a known exact method in code, and print the assignment so that it can be checked against each rule.

# Units, dates and rounding
- id: unit-conversion
  question: How many hours would it take to fill a reservoir of so many acre-feet at a flow given in litres per second?
  method: Write each quantity with its unit and convert to one system with exact factors, minding US and imperial measures. Calculate in one expression, and round only the final result.
- id: scaled-answer
  question: What was the company's revenue in millions, rounded to the nearest ten million?
  method: Note the source's own scale, which is often in a table's heading. Convert to the scale asked for and then round. The answer is the number of millions, not the whole amount.
- id: percent-change
  question: By what percentage did the ridership fall between the two years, to one decimal place?
  method: Divide by the earlier value, and tell percent from percentage points. Use unrounded inputs. Round half up with decimal arithmetic, and keep a trailing zero when decimal places are asked for.
- id: date-span
  question: How many days passed between the launch of the ship and its sinking, and how old was its captain then?
  method: Get both full dates and subtract them in code. Decide whether both end days count. For an age, check whether the birthday had passed; for old dates, which calendar the source uses.
- id: time-zones
  question: A flight leaves one city at a given local time and takes eleven hours. What is the local time when it lands?
  method: Use zoneinfo with the real date, so that summer time is right. Convert to UTC, add the duration and convert back. Check for a change of day, and use the clock format asked for.
- id: statistics
  question: What is the standard deviation of these measurements, and how far is the median from the mean?
  method: Check whether the sample or the population formula is meant; numpy and pandas default to different ones. Print the count of values used, and round as the last step.
- id: strict-category
  question: From this list of animals, name only those that are insects in the scientific sense, in alphabetical order.
  method: Judge each item by the definition given rather than by everyday use, and look up the doubtful ones. Keep the list's own wording, and sort in code.
