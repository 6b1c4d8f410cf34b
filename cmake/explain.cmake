# Joins the template, style and scripts of `lathe explain`'s page into one string literal.

block()
  set(folder ${PROJECT_SOURCE_DIR}/src/explain/page)
  set(scripts elements.js graph.js ranges.js page.js)
  foreach(name page.html page.css ${scripts})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/${name})
  endforeach()

  set(page_script "")
  foreach(name ${scripts})
    file(READ ${folder}/${name} text)
    string(APPEND page_script "${text}\n")
  endforeach()
  file(READ ${folder}/page.css page_style)
  file(READ ${folder}/page.html template)
  string(CONFIGURE "${template}" page @ONLY)
  file(CONFIGURE OUTPUT ${GENERATED}/explain/page.inc CONTENT "R\"page(@page@)page\"" @ONLY)
endblock()
